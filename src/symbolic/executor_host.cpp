#include "smemlint/symbolic/executor.h"

/// The instructions of host code, in which every unknown value is an input.
namespace smemlint::symbolic {

using ir::Op;

/// Ends a path that cannot reach the launch. If this path is the only one, moves its condition aside, since a
/// long condition makes every later join costly.
bool SymbolicExecutor::staysOnHostPath(Pc pc) {
  if (!slice_.reachesLaunch[pc]) {
    now_.state = {};
    return false;
  }
  if (forks_ == 0 && now_.jumps.empty())
    passed_ = terms_.both(passed_, std::exchange(now_.state.guard, kTrue));
  return true;
}

void SymbolicExecutor::stepOnHost(Pc pc) {
  const ir::Instr& instr = slice_.code[pc];
  if (instr.op == Op::Launch && !probing_) {
    LaunchTerms launch{terms_.both(passed_, now_.state.guard)};
    for (const auto [position, operand] : llvm::enumerate(instr.args))
      launch.operands[position] = read(operand);
    if (launch.condition != kFalse) found_.launches.push_back(std::move(launch));
  }
  if (instr.result != ir::kNoValue) write(instr.result, computeOnHost(pc));
  storeOnHost(pc);
}

Term SymbolicExecutor::computeOnHost(Pc pc) {
  const ir::Instr& instr = slice_.code[pc];
  if (isArithmetic(instr.op) || instr.op == Op::View || instr.op == Op::Param) return compute(instr);
  if (instr.op == Op::Load) return loadOnHost(pc);
  Term value = terms_.symbol(slice_.program.typeOf(instr.result), kOnUniform);
  if (instr.op != Op::Unknown) return value;
  if (instr.as<ir::UnknownKind>() == ir::UnknownKind::Query && slice_.versions[pc] != HostMemory::kVolatile) {
    std::vector<Term> key{instr.index, ir::mode(instr.type), slice_.versions[pc]};
    for (const ir::Value operand : instr.args) key.push_back(read(operand));
    value = queries_.try_emplace(std::move(key), value).first->second;
  }
  found_.inputs.push_back({pc, value});
  return value;
}

Term SymbolicExecutor::loadOnHost(Pc pc) {
  const ir::Instr& instr = slice_.code[pc];
  const ir::AccessTargets& targets = slice_.targetsOf(instr);
  const std::function<Term(Term)> loadFrom = [&](Term address) {
    // A choice between addresses, as std::min makes, is a choice between their contents.
    if (const Node node = terms_[address]; node.op == Op::Select) {
      const Term then = loadFrom(node.args[1]);
      return terms_.select(node.args[0], then, loadFrom(node.args[2]));
    }
    const ir::Address place = ir::decode(terms_.constantOf(address).value_or(0));
    std::optional<std::uint32_t> object;
    if (place.space == ir::Space::Variable && llvm::is_contained(targets.variables, place.object)) {
      const ir::Variable& variable = slice_.program.variables[place.object];
      const auto initial = variable.initialAt(place.offset, instr.type);
      if (variable.kind == ir::Variable::Kind::Constant && initial)
        return terms_.constant(instr.type, *initial);
      object = place.object;
    } else if (targets.variables.empty()) {
      object = ProofSlice::kHeap;
    }
    if (!object || slice_.program.sites[instr.site].isVolatile) return terms_.symbol(instr.type, kOnUniform);
    // Memory that the slice never writes has one state, for which any fixed term will do.
    const auto ghost = slice_.memoryOf.find(*object);
    return hostMemory_.load(ghost != slice_.memoryOf.end() ? now_.state.variables[ghost->second] : kTrue,
                            address, instr.type, slice_.versions[pc]);
  };
  const Term value = loadFrom(read(instr.args[0]));
  if (terms_[value].newestSymbol >= launchMark_) found_.inputs.push_back({pc, value});
  return value;
}

void SymbolicExecutor::storeOnHost(Pc pc) {
  const ir::Instr& instr = slice_.code[pc];
  const auto ghosts = slice_.memoryWrittenAt(pc);
  if (ghosts.empty()) return;
  const bool isPlain = instr.op == Op::Store;
  const Term value = isPlain && carriesValue(instr) ? read(instr.args[1]) : kNoTerm;
  for (const std::uint32_t ghost : ghosts) {
    Term& memory = now_.state.variables[ghost];
    memory = isPlain ? hostMemory_.store(memory, read(instr.args[0]), sizeOf(instr.type), value,
                                         slice_.versions[pc])
                     : hostMemory_.unknown();
  }
}

}  // namespace smemlint::symbolic
