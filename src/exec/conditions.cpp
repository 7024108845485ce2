#include "state.h"

#include <cmath>

#include "smemlint/ir/evaluate.h"

namespace smemlint::exec {
namespace {

constexpr unsigned kMaxDepth = 12;
/// How far back the instructions of one condition are looked for.
constexpr Pc kMaxConditionLength = 256;
/// The distance of an operand that was not evaluated, which exceeds that of any ordinary comparison.
constexpr double kUnevaluated = 1e9;

/// The instruction that last set a flag with several assignments, as `a && b` has. Counts those that were
/// skipped.
const Instr* lastAssignment(const State& state, ir::Value flag, Thread thread, unsigned& skipped) {
  const ExecutionPlan& plan = state.plan;
  for (Pc back = 1; back <= state.pc() && back < kMaxConditionLength; ++back) {
    const Pc pc = state.pc() - back;
    if (plan.code[pc].result != flag) continue;
    const auto wasPassedOver = [&](Pc branch) {
      const Instr& test = plan.code[branch];
      return test.op == Op::If && plan.structure.end(branch) < state.pc() &&
             state.operand(test, 0)[thread] == 0;
    };
    if (llvm::none_of(plan.controllers(pc), wasPassedOver)) return &plan.code[pc];
    ++skipped;
  }
  return nullptr;
}

double distance(const State& state, ir::Value condition, bool wanted, Thread thread,
                FailedPrecondition& failure, unsigned depth) {
  const ExecutionPlan& plan = state.plan;
  if ((state.registers[condition][thread] != 0) == wanted) return 0;
  const Instr* source = plan.definition(condition);
  unsigned skipped = 0;
  if (source == nullptr) source = lastAssignment(state, condition, thread, skipped);
  if (source == nullptr || depth == kMaxDepth || !isArithmetic(source->op)) return 1;
  const auto inner = [&](unsigned position, bool value) {
    return distance(state, source->args[position], value, thread, failure, depth + 1);
  };
  if (source->op == Op::Copy) return skipped * kUnevaluated + std::max(1.0, inner(0, wanted));
  if (source->type == ir::Type::Bool && source->op == Op::Eq && plan.values[source->args[1]].constant)
    return std::max(1.0, inner(0, wanted == (plan.values[source->args[1]].bits != 0)));
  if (source->type == ir::Type::Bool && (source->op == Op::And || source->op == Op::Or)) {
    const double left = inner(0, wanted);
    const double right = inner(1, wanted);
    return std::max(1.0, wanted == (source->op == Op::And) ? left + right : std::min(left, right));
  }
  if (!isComparison(source->op) && source->op != Op::Convert) return 1;
  const ir::Type type = plan.values[source->args[0]].type;
  const std::int64_t left = state.operand(*source, 0)[thread];
  const std::int64_t right = state.operand(*source, 1)[thread];
  failure.comparisons.emplace_back(left, right);
  const double gap = std::fabs(ir::toDouble(type, left) - ir::toDouble(type, right));
  return skipped * kUnevaluated + (std::isfinite(gap) ? gap + 1 : 1);
}

}  // namespace

FailedPrecondition measure(const State& state, ir::Value condition, bool wanted, Thread thread) {
  FailedPrecondition failure{
      .where = state.pc(), .taint = state.taintOf(condition), .thread = state.rankOf(thread)};
  failure.distance = distance(state, condition, wanted, thread, failure, 0);
  return failure;
}

void addEarlierComparisons(const State& state, FailedPrecondition& failure) {
  constexpr std::size_t kMaxComparisons = 6;
  const Registers& registers = state.registers;
  for (Pc pc = state.pc(); pc-- != 0 && failure.comparisons.size() < kMaxComparisons;) {
    const Instr& test = state.plan.code[pc];
    if (!isComparison(test.op) || isFloat(test.type) || test.type == ir::Type::Bool ||
        (registers.taintOf(test) & failure.taint & kInputs) == 0)
      continue;
    const std::pair operands(registers.operand(test, 0)[0], registers.operand(test, 1)[0]);
    if (!llvm::is_contained(failure.comparisons, operands)) failure.comparisons.push_back(operands);
  }
}

}  // namespace smemlint::exec
