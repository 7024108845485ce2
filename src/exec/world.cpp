#include "world.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/xxhash.h>

#include "smemlint/ir/evaluate.h"

namespace smemlint::exec {

using ir::Op;

Word parameterInput(State& state, const ir::Instr& instr, bool onDevice) {
  const ir::Param& param = state.plan.program.params[instr.index];
  if (param.countsArguments && state.scenario.noArguments) return {1};
  const std::uint64_t key = mix(llvm::xxh3_64bits(param.name), instr.index * 2 + (onDevice ? 1 : 0));
  return state.inputs.get(state.scenario, key, instr.type, param.name,
                          param.enumerator ? std::optional(0) : std::nullopt);
}

void computeUnknown(State& state, const ir::Instr& instr) {
  using enum ir::UnknownKind;
  Registers& registers = state.registers;
  const Threads& threads = state.scheduler.running;
  const auto kind = instr.as<ir::UnknownKind>();
  const std::string& name = state.plan.program.strings[instr.index];
  const std::uint64_t identity = llvm::xxh3_64bits(name);
  const auto operands = llvm::map_to_vector<4>(instr.args, [&](ir::Value arg) { return registers[arg]; });
  const auto keyOf = [&](Thread thread) {
    std::uint64_t key = identity;
    for (const Operand values : operands)
      key = kind == Function ? key + mix(values[thread]) : mix(key, values[thread]);
    return key;
  };
  if (kind == Input || kind == Choice) {
    const std::string& shown = instr.site != 0 ? state.plan.site(state.scheduler.pc).text : name;
    return registers.assign(instr.result,
                            state.inputs.get(state.scenario, keyOf(threads.front()), instr.type, shown,
                                             kind == Choice ? std::optional(0) : std::nullopt));
  }

  // A function of data is data; a function of anything else has a true value, which is not known here.
  Taint taint = registers.taintOf(instr);
  taint |= kind == Data ? kThreadData : kind == Lost || (taint & kData) == 0 ? kGuess : 0;
  const auto valueOf = [&](Thread thread) {
    return state.inputs.data(state.scenario, keyOf(thread), instr.type);
  };
  if (std::ranges::all_of(operands, &Operand::isUniform))
    return registers.assign(instr.result, {valueOf(0), taint});
  state.run.work += 4 * threads.size();
  for (const Thread thread : threads) registers.scratch[thread] = valueOf(thread);
  registers.assignScratch(instr.result, taint);
}

std::int64_t storedValue(const State& state, const ir::Instr& instr, Thread thread, std::int64_t old) {
  using enum ir::AtomicKind;
  const std::int64_t given = state.registers.operand(instr, 1)[thread];
  if (instr.op == Op::Store) return given;
  const auto apply = [&](Op op) { return ir::evaluateBinary(op, instr.type, old, given); };
  switch (instr.as<ir::AtomicKind>()) {
    case Add: return apply(Op::Add);
    case Sub: return apply(Op::Sub);
    case Min: return apply(Op::Min);
    case Max: return apply(Op::Max);
    case And: return apply(Op::And);
    case Or: return apply(Op::Or);
    case Xor: return apply(Op::Xor);
    case Inc: return old >= given ? 0 : old + 1;
    case Dec: return old == 0 || old > given ? given : old - 1;
    case Cas: return old == given ? state.registers.operand(instr, 2)[thread] : old;
    default: return given;
  }
}

}  // namespace smemlint::exec
