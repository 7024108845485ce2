#include "smemlint/ir/dependence.h"

#include <llvm/ADT/Sequence.h>

#include <map>

namespace smemlint::ir {

ValueDependence::ValueDependence(const Program& program, const PointsTo& pointsTo, bool wholeWarpRows)
    : program_(program),
      pointsTo_(pointsTo),
      wholeWarpRows_(wholeWarpRows),
      structure_(program.code),
      ranges_(liveRanges(program.code, structure_, program.values.size())),
      sources_(program.values.size()),
      control_(program.code.size()) {
  std::vector<unsigned> spread(program.code.size());
  for (bool changed = true; std::exchange(changed, false);) {
    for (const auto [pc, instr] : llvm::enumerate(program.code)) {
      if (instr.op == Op::If && std::exchange(spread[pc], of(instr.args[0])) != of(instr.args[0])) {
        // A branch that exits the kernel does not make the remaining threads diverge.
        const Pc join = structure_.join(pc);
        for (Pc inner = structure_.reach(pc);
             inner < (join == program.code.size() ? structure_.end(pc) : join); ++inner)
          control_[inner] |= of(instr.args[0]);
        changed = true;
      }
      if (instr.result == kNoValue) continue;
      const unsigned chosen = ranges_[instr.result].definitions > 1 ? control_[pc] : 0;
      const unsigned all = of(instr.result) | derive(instr) | chosen;
      changed |= std::exchange(sources_[instr.result], all) != all;
    }
  }
}

/// Whether `instr` divides a thread index by a multiple of the warp size.
bool ValueDependence::dropsLane(const Instr& instr) const {
  if (instr.op != Op::Shr && instr.op != Op::Div) return false;
  const std::int64_t by = program_.constantOf(instr.args[1]).value_or(1);
  if (instr.op == Op::Shr ? by < std::countr_zero(kWarpSize) : by % kWarpSize != 0) return false;
  for (Value value = instr.args[0]; ranges_[value].definitions == 1;) {
    const Instr& source = program_.code[ranges_[value].first];
    if (source.op != Op::Convert) return source.op == Op::Builtin;
    value = source.args[0];
  }
  return false;
}

unsigned ValueDependence::derive(const Instr& instr) const {
  unsigned operands = 0;
  for (const Value arg : instr.args) operands |= of(arg);
  switch (instr.op) {
    case Op::Builtin:
      switch (instr.as<Builtin>()) {
        case Builtin::ThreadIdx:
          return instr.index == 0 ? kThread : kRow | (wholeWarpRows_ ? kWarp : kThread);
        case Builtin::ThreadRank: return kThread | kRow;
        case Builtin::BlockDim:
        case Builtin::BlockSize: return 0;
        case Builtin::BlockIdx: return kLaunch | kBlock;
        default: return kLaunch;
      }
    case Op::Param: return kLaunch;
    case Op::Barrier: return kLaunch | kBlock;
    case Op::Load:
      if (pointsTo_.anyLocal(pointsTo_.of(instr.args[0]))) return kAnything;
      return operands | kLaunch | (pointsTo_.touchesShared(instr) ? kBlock : 0);
    case Op::Unknown:
      return instr.as<UnknownKind>() == UnknownKind::Lost ? operands | kAnything : operands | kLaunch;
    case Op::IsRemote:
    case Op::View: return operands;
    case Op::Shuffle: return kAnything | kShuffle;
    case Op::Ballot:
    case Op::WarpReduce: return of(instr.args[0]) | kWarp | (operands & (kLaunch | kBlock));
    default: return !isArithmetic(instr.op) ? kAnything : dropsLane(instr) ? operands & ~kLane : operands;
  }
}

void markSplit(const Program& program, const Code& code, const ScopeTree& structure, Pc branch,
               std::set<std::uint32_t>& statements) {
  std::uint32_t statement = program.sites[code[branch].site].statement;
  statements.insert(statement);
  if (structure.join(branch) == code.size()) return;
  for (Pc pc = structure.reach(branch); pc < structure.join(branch); ++pc) {
    if (code[pc].site != 0)
      statement = program.commonStatement(statement, program.sites[code[pc].site].statement);
  }
  statements.insert(statement);
}

std::vector<SiteId> unevenGridBarriers(const Program& program, const PointsTo& pointsTo) {
  const auto arrives = [](const Instr& instr) {
    return instr.op == Op::GridBarrier && instr.as<GridBarrierPhase>() != GridBarrierPhase::Wait;
  };
  if (llvm::none_of(program.code, arrives)) return {};
  const ValueDependence dependence(program, pointsTo, /*wholeWarpRows=*/false);
  std::vector<SiteId> sites;
  for (const auto [pc, instr] : llvm::enumerate(program.code)) {
    const auto partsBlocks = [&](Pc branch) {
      const Instr& test = program.code[branch];
      return test.op == Op::If && dependence.structure().controls(branch, pc) &&
             (dependence.of(test.args[0]) & ValueDependence::kBlock) != 0;
    };
    if (arrives(instr) && llvm::any_of(llvm::seq<Pc>(program.code.size()), partsBlocks))
      sites.push_back(instr.site);
  }
  return sites;
}

std::set<SiteId> pollingLoads(const Program& program, const PointsTo& pointsTo) {
  // An address that is the same in every block: a parameter or a variable, and an offset.
  using Place = std::pair<Value, std::int64_t>;
  llvm::DenseMap<Value, Place> fixed;
  std::map<Place, std::vector<Pc>> accesses;
  bool usesGrid = false;
  for (const auto [pc, instr] : llvm::enumerate(program.code)) {
    usesGrid |= instr.op == Op::Builtin && instr.as<Builtin>() == Builtin::BlockIdx;
    if (instr.op == Op::Param) fixed[instr.result] = {instr.result, 0};
    if (instr.op == Op::Add && fixed.contains(instr.args[0]) && program.constantOf(instr.args[1]) &&
        instr.result != instr.args[0])
      fixed[instr.result] = {fixed.lookup(instr.args[0]).first,
                             fixed.lookup(instr.args[0]).second + *program.constantOf(instr.args[1])};
    if (pointsTo.touchesGlobal(instr) && (fixed.contains(instr.args[0]) || program.constantOf(instr.args[0])))
      accesses[fixed.lookup_or(instr.args[0], Place{instr.args[0], 0})].push_back(pc);
  }
  const auto isWrite = [&](Pc pc) { return writes(program.code[pc]); };
  std::erase_if(accesses, [&](const auto& entry) {
    return llvm::none_of(entry.second, isWrite) || llvm::all_of(entry.second, isWrite);
  });
  if (!usesGrid || accesses.empty()) return {};

  const ScopeTree structure(program.code);
  std::set<SiteId> sites;
  for (const std::vector<Pc>& alike : llvm::make_second_range(accesses)) {
    for (const Pc load : llvm::make_filter_range(alike, std::not_fn(isWrite))) {
      const Pc loop = structure.loopAround(load);
      if (loop == kNoPc) continue;
      const auto holds = [&](auto test) { return llvm::any_of(llvm::seq(loop, structure.end(loop)), test); };
      // An inner loop that spins on global memory may be a grid barrier, which orders the blocks.
      const auto spins = [&](Pc pc) {
        const Instr& instr = program.code[pc];
        if (instr.op == Op::GridBarrier) return true;
        return structure.loopAround(pc) != loop && pointsTo.touchesGlobal(instr) &&
               instr.result != kNoValue && (instr.op == Op::Atomic || program.sites[instr.site].isVolatile);
      };
      if (holds([&](Pc pc) { return isWrite(pc) && llvm::is_contained(alike, pc); }) &&
          holds([&](Pc pc) { return program.code[pc].op == Op::Barrier; }) && !holds(spins))
        sites.insert(program.code[load].site);
    }
  }
  return sites;
}

}  // namespace smemlint::ir
