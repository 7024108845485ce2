#include "smemlint/ir/simplify.h"

#include <llvm/ADT/DenseSet.h>

#include "passes.h"
#include "smemlint/ir/structure.h"

namespace smemlint::ir {
namespace {

constexpr unsigned kMaxRounds = 24;

/// Rewrites `t = a + b; x = t` as `x = a + b`.
void mergeCopies(Program& program) {
  Code& code = program.code;
  const auto ranges = liveRanges(code, Structure(code), program.values.size());
  Code merged;
  for (Instr& instr : code) {
    const bool mergeable = instr.op == Op::Copy && !merged.empty() && merged.back().result == instr.args[0] &&
                           isArithmetic(merged.back().op) && ranges[instr.args[0]].uses == 1 &&
                           ranges[instr.args[0]].definitions == 1;
    if (mergeable)
      merged.back().result = instr.result;
    else
      merged.push_back(std::move(instr));
  }
  code = std::move(merged);
}

/// A plain load that only seeds a compare-and-swap loop is validated by the swap, so it counts as atomic.
void markCompareAndSwapSeeds(Program& program) {
  const auto key = [&](const Instr& instr) { return program.sites[instr.site].frame; };
  llvm::DenseSet<std::pair<std::uint32_t, Value>> swapped;
  for (const Instr& instr : program.code) {
    if (instr.op == Op::Atomic && instr.as<AtomicKind>() == AtomicKind::Cas)
      swapped.insert({key(instr), instr.args[0]});
  }
  for (Instr& instr : program.code) {
    if (instr.op != Op::Load || !swapped.contains({key(instr), instr.args[0]})) continue;
    instr.op = Op::Atomic;
    instr.mode = mode(AtomicKind::Load);
  }
}

}  // namespace

void simplify(Program& program) {
  for (unsigned round = 0; round < kMaxRounds; ++round) {
    bool changed = pruneControl(program);
    changed |= promoteVariables(program);
    changed |= propagateValues(program);
    if (!changed) break;
  }
  mergeCopies(program);
  markCompareAndSwapSeeds(program);
}

}  // namespace smemlint::ir
