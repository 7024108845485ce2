#include "smemlint/ir/simplify.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseSet.h>

#include "passes.h"
#include "smemlint/ir/limits.h"
#include "smemlint/ir/structure.h"

namespace smemlint::ir {
namespace {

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
  Code& code = program.code;
  std::optional<Structure> structure;
  for (Pc pc = 0; pc < code.size(); ++pc) {
    const Instr& swap = code[pc];
    if (swap.op != Op::Atomic || swap.as<AtomicKind>() != AtomicKind::Cas) continue;
    if (!structure) structure.emplace(code);
    if (structure->loopAround(pc) == kNoPc) continue;
    // What the swap expects to find, and what that was copied from.
    llvm::DenseSet<Value> expected{swap.args[1]};
    for (Instr& earlier : llvm::reverse(llvm::MutableArrayRef(code).take_front(pc))) {
      if (!expected.contains(earlier.result)) continue;
      if (earlier.op == Op::Copy || earlier.op == Op::Bitcast || earlier.op == Op::Convert)
        expected.insert(earlier.args[0]);
      if (earlier.op != Op::Load || earlier.args[0] != swap.args[0] ||
          program.sites[earlier.site].frame != program.sites[swap.site].frame)
        continue;
      earlier.op = Op::Atomic;
      earlier.mode = mode(AtomicKind::Load);
    }
  }
}

/// Most values are gone by now. Constants are numbered by their first use, so that one which only dead code
/// had, such as a line number, leaves no trace.
void dropUnusedValues(Program& program) {
  const std::vector<ValueInfo> old = std::exchange(program.values, {ValueInfo()});
  program.constants.shrink_and_clear();
  std::vector<Value> numbers(old.size(), kNoValue);
  const auto forEachMention = [&](auto visit) {
    for (Instr& instr : program.code) {
      std::ranges::for_each(instr.args, visit);
      visit(instr.result);
    }
  };
  forEachMention([&](Value value) { numbers[value] = value; });
  for (Value& number : numbers) {
    if (number != kNoValue && !old[number].constant) number = program.newRegister(old[number].type);
  }
  forEachMention([&](Value& value) {
    value = old[value].constant ? program.constant(old[value].type, old[value].bits) : numbers[value];
  });
}

}  // namespace

void simplify(Program& program) {
  for (unsigned round = 0; round < limits::kSimplifierRounds; ++round) {
    bool changed = pruneControl(program);
    changed |= promoteVariables(program);
    changed |= propagateValues(program);
    if (!changed) break;
  }
  mergeCopies(program);
  markCompareAndSwapSeeds(program);
  dropUnusedValues(program);
}

}  // namespace smemlint::ir
