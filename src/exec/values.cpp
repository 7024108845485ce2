#include "values.h"

#include <llvm/ADT/STLExtras.h>

#include "smemlint/ir/evaluate.h"

namespace smemlint::exec {
namespace {

using ir::Op;
using ir::Type;

/// Calls `body` with the operation and the type as constants, for those that indices are made of.
template <typename Body>
bool specialize(Op op, Type type, Body body) {
  const auto withType = [&]<Op kOp>() {
    switch (type) {
      case Type::I32: body.template operator()<kOp, Type::I32>(); return true;
      case Type::U32: body.template operator()<kOp, Type::U32>(); return true;
      case Type::I64: body.template operator()<kOp, Type::I64>(); return true;
      case Type::Ptr:
      case Type::U64: body.template operator()<kOp, Type::U64>(); return true;
      default: return false;
    }
  };
  switch (op) {
    case Op::Add: return withType.template operator()<Op::Add>();
    case Op::Sub: return withType.template operator()<Op::Sub>();
    case Op::Mul: return withType.template operator()<Op::Mul>();
    case Op::And: return withType.template operator()<Op::And>();
    case Op::Or: return withType.template operator()<Op::Or>();
    case Op::Xor: return withType.template operator()<Op::Xor>();
    case Op::Shl: return withType.template operator()<Op::Shl>();
    case Op::Shr: return withType.template operator()<Op::Shr>();
    case Op::Div: return withType.template operator()<Op::Div>();
    case Op::Rem: return withType.template operator()<Op::Rem>();
    case Op::Min: return withType.template operator()<Op::Min>();
    case Op::Le: return withType.template operator()<Op::Le>();
    case Op::Ne: return withType.template operator()<Op::Ne>();
    case Op::Convert: return withType.template operator()<Op::Convert>();
    case Op::Lt: return withType.template operator()<Op::Lt>();
    case Op::Eq: return withType.template operator()<Op::Eq>();
    default: return false;
  }
}

/// A pointer that differs from thread to thread, or points elsewhere, names no part of the dynamic buffer.
bool nameView(State& state, const ir::Instr& instr) {
  Registers& registers = state.registers;
  const ir::Value source = instr.args[0];
  const auto pointer = registers.agreed(registers[source]);
  const ir::Address address = ir::decode(pointer.value_or(0));
  const bool uniform = registers[source].isUniform() || state.scheduler.running.size() == state.crew.count();
  if (!state.crew.wholeBlock || !uniform || address.space != ir::Space::Shared ||
      address.object != state.plan.program.dynamicObject())
    return false;
  registers.assign(instr.result, {*pointer, registers.taintOf(source)},
                   state.run.views.name(instr.index, registers.viewOf(source), address.offset,
                                        state.plan.program.views[instr.index].label));
  return true;
}

Views::Id inheritedView(const Registers& registers, const ir::Instr& instr) {
  if (instr.op == Op::Distance || isComparison(instr.op)) return 0;
  for (const ir::Value arg : instr.args) {
    if (registers.viewOf(arg) != 0) return registers.viewOf(arg);
  }
  return 0;
}

}  // namespace

void compute(State& state, const ir::Instr& instr) {
  if (instr.op == Op::View && nameView(state, instr)) return;
  Registers& registers = state.registers;
  const Threads& threads = state.scheduler.running;
  const Operand a = registers.operand(instr, 0);
  const Operand b = registers.operand(instr, 1);
  const Operand c = registers.operand(instr, 2);
  const Type from = state.plan.values[instr.args[0]].type;
  const Taint taint =
      instr.op == Op::Select && a.isUniform()
          ? registers.taintOf(instr.args[0]) | registers.taintOf(instr.args[a[0] != 0 ? 1 : 2])
          : registers.taintOf(instr) | (instr.op == Op::Guess ? kGuess : 0);
  const Views::Id view = inheritedView(registers, instr);
  if ((a.mask | b.mask | c.mask) == 0)
    return registers.assign(instr.result, {ir::evaluate(instr, from, a[0], b[0], c[0]), taint}, view);

  std::int64_t* out = registers.assignEach(instr.result, taint, view);
  const auto integers = [&]<Op kOp, Type kType>() {
    const auto apply = [](std::int64_t x, std::int64_t y) {
      return kOp == Op::Convert ? ir::wrap(kType, x) : ir::evaluateInteger(kOp, kType, x, y);
    };
    // The compiler vectorises the usual cases, in which the whole block takes part.
    const std::size_t count = state.crew.count();
    if (threads.size() != count || a.isUniform()) {
      for (const Thread thread : threads) out[thread] = apply(a[thread], b[thread]);
    } else if (b.isUniform()) {
      const std::int64_t common = b[0];
      for (std::size_t thread = 0; thread < count; ++thread) out[thread] = apply(a.values[thread], common);
    } else {
      for (std::size_t thread = 0; thread < count; ++thread)
        out[thread] = apply(a.values[thread], b.values[thread]);
    }
  };
  if (!isFloat(from) && specialize(instr.op, instr.type, integers)) return;
  if (instr.op == Op::Copy) {
    for (const Thread thread : threads) out[thread] = a[thread];
    return;
  }
  state.run.work += threads.size();
  for (const Thread thread : threads)
    out[thread] = ir::evaluate(instr, from, a[thread], b[thread], c[thread]);
}

}  // namespace smemlint::exec
