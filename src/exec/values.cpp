#include "interpreter.h"

namespace smemlint::exec {
namespace {

using ir::Type;

/// Applies a binary operation for each thread. The loops over consecutive threads vectorise.
template <Op kOp, Type kType>
void computeEach(const Threads& threads, Operand a, Operand b, std::int64_t* out) {
  constexpr auto kApply = ir::evaluateFixed<kOp, kType>;
  const std::size_t first = threads.front();
  const std::size_t end = threads.back() + 1;
  if (end - first != threads.size()) {
    for (const Thread thread : threads) out[thread] = kApply(a[thread], b[thread]);
  } else if (a.isUniform()) {
    for (std::size_t thread = first; thread < end; ++thread) out[thread] = kApply(a[0], b.values[thread]);
  } else if (!b.isUniform()) {
    for (std::size_t thread = first; thread < end; ++thread)
      out[thread] = kApply(a.values[thread], b.values[thread]);
  } else if (const std::int64_t common = b[0];
             (kOp == Op::Div || kOp == Op::Rem) && common > 0 && llvm::isPowerOf2_64(common)) {
    const int shift = llvm::countr_zero<std::uint64_t>(common);
    for (std::size_t thread = first; thread < end; ++thread) {
      const std::int64_t x = a.values[thread];
      out[thread] =
          x < 0 ? kApply(x, common) : ir::wrap(kType, kOp == Op::Div ? x >> shift : x & (common - 1));
    }
  } else {
    for (std::size_t thread = first; thread < end; ++thread) out[thread] = kApply(a.values[thread], common);
  }
}

/// Records a pointer variable's offset into dynamic shared memory. False if it points elsewhere or varies by
/// thread.
bool nameView(State& state, const Instr& instr) {
  Registers& registers = state.registers;
  const ir::Value source = instr.args[0];
  const auto pointer = registers.agreed(registers[source]);
  const ir::Address address = ir::decode(pointer.value_or(0));
  const bool uniform = registers[source].isUniform() || state.running().size() == state.layout.count();
  if (!state.layout.wholeBlock || !uniform || address.space != ir::Space::Shared ||
      address.object != state.plan.program.dynamicObject())
    return false;
  registers.assign(instr.result, {*pointer, registers.taintOf(source)},
                   state.run.views.name(instr.index, registers.viewOf(source), address.offset,
                                        state.plan.program.views[instr.index].label));
  return true;
}

DynamicBufferViews::Id inheritedView(const Registers& registers, const Instr& instr) {
  if (instr.op == Op::Distance || isComparison(instr.op)) return 0;
  for (const ir::Value arg : instr.args) {
    if (registers.viewOf(arg) != 0) return registers.viewOf(arg);
  }
  return 0;
}

}  // namespace

void compute(State& state, const Instr& instr) {
  if (instr.op == Op::View && nameView(state, instr)) return;
  Registers& registers = state.registers;
  const Threads& threads = state.running();
  const Operand a = registers.operand(instr, 0);
  const Operand b = registers.operand(instr, 1);
  const Operand c = registers.operand(instr, 2);
  const Type from = state.plan.values[instr.args[0]].type;
  const Taint taint =
      instr.op == Op::Select && a.isUniform()
          ? registers.taintOf(instr.args[0]) | registers.taintOf(instr.args[a[0] != 0 ? 1 : 2])
          : registers.taintOf(instr) | (instr.op == Op::Guess ? kGuess : 0);
  const DynamicBufferViews::Id view = inheritedView(registers, instr);
  if ((a.mask | b.mask | c.mask) == 0)
    return registers.assign(instr.result, {ir::evaluate(instr, from, a[0], b[0], c[0]), taint}, view);

  std::int64_t* out = registers.assignEach(instr.result, taint, view);
  const bool isSpecial = specialize(
      instr.op, instr.type, from, [&]<Op kOp, Type kType>() { computeEach<kOp, kType>(threads, a, b, out); });
  if (!isSpecial || (instr.type == Type::Bool && instr.op != Op::Copy)) state.run.work += threads.size();
  if (isSpecial) return;
  for (const Thread thread : threads)
    out[thread] = ir::evaluate(instr, from, a[thread], b[thread], c[thread]);
}

}  // namespace smemlint::exec
