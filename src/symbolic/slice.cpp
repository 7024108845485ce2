#include "smemlint/symbolic/slice.h"

#include <llvm/ADT/SetVector.h>

namespace smemlint::symbolic {

using ir::Op;

ProofSlice::ProofSlice(const ir::StandaloneSlice& slice)
    : program(slice.program),
      code(program.code),
      structure(code),
      variables{{ir::Type::I32, 0, static_cast<Pc>(code.size())}},
      variableOf(program.values.size(), kNoVariable),
      targets_(slice.targets) {
  const std::vector<ir::LiveRange> ranges = liveRanges(code, structure, program.values.size());
  for (ir::Value value = 0; value < ranges.size(); ++value) {
    const ir::LiveRange& range = ranges[value];
    if (range.definitions == 0 || (range.definitions == 1 && range.dominated)) continue;
    variableOf[value] = variables.size();
    variables.push_back({program.typeOf(value), range.first, range.last});
  }
  for (const auto [pc, instr] : llvm::enumerate(code)) {
    const bool isFullSync = instr.op == Op::WarpSync &&
                            static_cast<std::int32_t>(program.constantOf(instr.args[0]).value_or(0)) == -1;
    if (instr.op == Op::Barrier || (has(instr.op, ir::kNamesLanes) && !isFullSync)) afterOtherWaits_ = pc + 1;
    if (instr.op == Op::Launch) reachesLaunch = structure.reaching(code, pc);
  }
  isHost = !reachesLaunch.empty();
  for (Pc pc = 0; isHost && pc < code.size(); ++pc) {
    for (const std::uint32_t object : objectsWrittenAt(pc)) {
      if (memoryOf.emplace(object, variables.size()).second)
        variables.push_back({ir::Type::U64, 0, static_cast<Pc>(code.size())});
    }
  }
}

llvm::SmallVector<std::uint32_t, 2> ProofSlice::objectsWrittenAt(Pc pc) const {
  if (!isHost || (!writes(code[pc]) && code[pc].op != Op::Clobber)) return {};
  llvm::SmallVector<std::uint32_t, 2> objects = targets_[pc].variables;
  llvm::append_range(objects, targets_[pc].clobbered);
  if (targets_[pc].global) objects.push_back(kHeap);
  return objects;
}

llvm::SmallVector<std::uint32_t, 2> ProofSlice::memoryWrittenAt(Pc pc) const {
  llvm::SmallVector<std::uint32_t, 2> ghosts = objectsWrittenAt(pc);
  for (std::uint32_t& object : ghosts) object = memoryOf.at(object);
  return ghosts;
}

bool ProofSlice::onlyWarpSyncsFollow(Pc pc) const {
  while (structure.parent(pc) != ir::kNoPc) pc = structure.parent(pc);
  return pc >= afterOtherWaits_;
}

const ProofSlice::Loop& ProofSlice::loop(Pc start) const {
  const auto [entry, added] = loops_.try_emplace(start);
  Loop& loop = entry->second;
  if (!added) return loop;
  const Pc end = structure.end(start);
  llvm::SetVector<std::uint32_t, std::vector<std::uint32_t>> carried;
  for (Pc pc = start; pc < end; ++pc) {
    const ir::Instr& instr = code[pc];
    loop.hasBarrier |= instr.op == Op::Barrier;
    loop.hasExchange |= isExchange(instr.op);
    loop.affectsRest |= instr.op == Op::Exit || (instr.op == Op::Break && structure.target(pc) < start);
    if (instr.op == Op::If && structure.reach(pc) <= start && structure.loopAround(pc) == start)
      findTests(start, pc, instr.args[0], loop);
    if (isSync(instr.op) && instr.op != Op::Converge) carried.insert(kWarpSyncs);
    carried.insert_range(memoryWrittenAt(pc));
    const std::uint32_t variable = variableOf[instr.result];
    if (variable == kNoVariable || variables[variable].first > start) continue;
    carried.insert(variable);
    if (llvm::is_contained({Op::Mul, Op::Div, Op::Shl, Op::Shr}, instr.op) && !isFloat(instr.type) &&
        llvm::is_contained(instr.args, instr.result) &&
        llvm::any_of(instr.args, [&](ir::Value arg) { return program.values[arg].constant; }))
      loop.scaled.push_back(variable);
  }
  loop.carried = carried.takeVector();
  for (const std::uint32_t variable : loop.carried) loop.affectsRest |= variables[variable].last > end;
  return loop;
}

void ProofSlice::findTests(Pc start, Pc before, ir::Value condition, Loop& loop) const {
  llvm::SmallSetVector<ir::Value, 8> wanted;
  wanted.insert(condition);
  for (Pc pc = before; pc > start; --pc) {
    const ir::Instr& instr = code[pc];
    if (!wanted.contains(instr.result) || !isArithmetic(instr.op)) continue;
    if (program.typeOf(instr.args[0]) == ir::Type::Bool)
      wanted.insert(instr.args.begin(), instr.args.end());
    else if (isComparison(instr.op) || instr.op == Op::Convert)
      loop.exitTests.push_back(pc);
  }
}

}  // namespace smemlint::symbolic
