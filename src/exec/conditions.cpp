#include "conditions.h"

#include <cmath>

#include "smemlint/ir/evaluate.h"

namespace smemlint::exec {
namespace {

using ir::Op;

constexpr unsigned kMaxDepth = 12;

double distance(const State& state, ir::Value condition, bool wanted, Thread thread, Miss& miss,
                unsigned depth) {
  const Plan& plan = state.plan;
  if ((state.registers[condition][thread] != 0) == wanted) return 0;
  const ir::Instr* source = plan.definition(condition);
  if (source == nullptr || depth == kMaxDepth || !isArithmetic(source->op)) return 1;
  const auto inner = [&](unsigned position, bool value) {
    return distance(state, source->args[position], value, thread, miss, depth + 1);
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
  const std::int64_t left = state.registers.operand(*source, 0)[thread];
  const std::int64_t right = state.registers.operand(*source, 1)[thread];
  miss.comparisons.emplace_back(left, right);
  const double gap = std::fabs(ir::toDouble(type, left) - ir::toDouble(type, right));
  return std::isfinite(gap) ? gap + 1 : 1;
}

}  // namespace

Miss measure(const State& state, ir::Value condition, bool wanted, Thread thread) {
  Miss miss{.where = state.scheduler.pc,
            .taint = state.registers.taintOf(condition),
            .thread = state.crew.rankOf(thread)};
  miss.distance = distance(state, condition, wanted, thread, miss, 0);
  return miss;
}

void addEarlierComparisons(const State& state, Miss& miss) {
  constexpr std::size_t kMaxComparisons = 6;
  const Registers& registers = state.registers;
  for (Pc pc = state.scheduler.pc; pc-- != 0 && miss.comparisons.size() < kMaxComparisons;) {
    const ir::Instr& test = state.plan.code[pc];
    if (!isComparison(test.op) || isFloat(test.type) || test.type == ir::Type::Bool ||
        (registers.taintOf(test) & miss.taint & kInputs) == 0)
      continue;
    const std::pair operands(registers.operand(test, 0)[0], registers.operand(test, 1)[0]);
    if (!llvm::is_contained(miss.comparisons, operands)) miss.comparisons.push_back(operands);
  }
}

}  // namespace smemlint::exec
