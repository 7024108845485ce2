#include "state.h"

#include <cmath>

#include "smemlint/ir/evaluate.h"

namespace smemlint::exec {
namespace {

constexpr unsigned kMaxDepth = 12;

double distance(const State& state, ir::Value condition, bool wanted, Thread thread,
                FailedPrecondition& failure, unsigned depth) {
  const ExecutionPlan& plan = state.plan;
  if ((state.registers[condition][thread] != 0) == wanted) return 0;
  const Instr* source = plan.definition(condition);
  if (source == nullptr || depth == kMaxDepth || !isArithmetic(source->op)) return 1;
  const auto inner = [&](unsigned position, bool value) {
    return distance(state, source->args[position], value, thread, failure, depth + 1);
  };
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
  return std::isfinite(gap) ? gap + 1 : 1;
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
