#include "world.h"

#include <fmt/format.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/xxhash.h>

#include "smemlint/ir/evaluate.h"

namespace smemlint::exec {

constexpr std::uint64_t kParameterSeed = 1;
constexpr std::uint64_t kFunctionSeed = 2;

namespace {

/// A variable's or a member's name is its label, unless it is a call's or private to the standard library.
llvm::StringRef labelOf(llvm::StringRef name) {
  return name.ends_with(")") || name.contains("._M_") || name.starts_with("__") ? "" : name;
}

}  // namespace

TaintedValue parameterInput(State& state, const Instr& instr, bool onDevice) {
  const ir::Param& param = state.plan.program.params[instr.index];
  if (param.countsArguments && state.scenario.noArguments) return {1};
  // The elements of a member array all have its name.
  const llvm::ArrayRef params(state.plan.program.params);
  const auto isNamesake = [&](const ir::Param& other) { return other.name == param.name; };
  std::string label = labelOf(param.name).str();
  if (label.find('.') != std::string::npos && llvm::count_if(params, isNamesake) > 1)
    label += fmt::format("[{}]", llvm::count_if(params.take_front(instr.index), isNamesake));
  const std::uint64_t position = instr.index * 2 + (onDevice ? 1 : 0);
  return state.readInput(
      mix(llvm::xxh3_64bits(param.name), position), instr.type, {param.name, label},
      param.enumerator ? 0 : ordinaryValue(state.scenario, mix(kParameterSeed, position), instr.type));
}

void computeUnknown(State& state, const Instr& instr) {
  using enum ir::UnknownKind;
  Registers& registers = state.registers;
  const Threads& threads = state.running();
  const auto kind = instr.as<ir::UnknownKind>();
  const std::string& name = state.plan.program.strings[instr.index];
  const auto operands = llvm::map_to_vector<4>(instr.args, [&](ir::Value arg) { return registers[arg]; });
  const auto seedOf = [&](Thread thread, std::uint64_t function) {
    for (const Operand values : operands)
      function = kind == Function ? function + mix(values[thread]) : mix(function, values[thread]);
    return function;
  };
  // Functions are numbered as the code first mentions them, which no renaming changes.
  const std::uint64_t function = mix(kFunctionSeed, instr.index);
  if (kind == Input || kind == Query || kind == Choice) {
    const InputTable::Names shown =
        instr.site != 0 ? state.namesOfSite() : InputTable::Names{name, labelOf(name)};
    const std::int64_t usual =
        kind == Choice ? 0 : ordinaryValue(state.scenario, seedOf(threads.front(), function), instr.type);
    const std::uint64_t key = seedOf(threads.front(), llvm::xxh3_64bits(name));
    return registers.assign(instr.result, state.readInput(key, instr.type, shown, usual));
  }

  // An unknown function's result is tainted as buffer data if an operand is, and otherwise as unmodelled.
  Taint taint = registers.taintOf(instr);
  taint |= kind == Data || kind == Clock ? kThreadData : kind == Lost || (taint & kData) == 0 ? kGuess : 0;
  const auto valueOf = [&](Thread thread) {
    // Threads see different times, and the more so the longer they run.
    constexpr std::uint64_t kRates = 16;
    if (kind == Clock)
      return ir::wrap(instr.type,
                      state.run.work + state.run.work * (mix(state.rankOf(thread)) % kRates) / kRates);
    return state.inputs.data(state.scenario, seedOf(thread, function), instr.type);
  };
  if (std::ranges::all_of(operands, &Operand::isUniform))
    return registers.assign(instr.result, {valueOf(0), taint});
  state.run.work += 4 * threads.size();
  for (const Thread thread : threads) registers.scratch[thread] = valueOf(thread);
  registers.assignScratch(instr.result, taint);
}

std::int64_t storedValue(const State& state, const Instr& instr, Thread thread, std::int64_t old) {
  using enum ir::AtomicKind;
  const std::int64_t given = state.operand(instr, 1)[thread];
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
    case Cas: return old == given ? state.operand(instr, 2)[thread] : old;
    default: return given;
  }
}

}  // namespace smemlint::exec
