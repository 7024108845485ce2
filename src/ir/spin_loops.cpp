#include "smemlint/ir/spin_loops.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseSet.h>

#include <map>
#include "smemlint/ir/structure.h"

namespace smemlint::ir {
namespace {

/// Whether the result of an instruction decides if the loop around it goes on.
bool endsLoop(const Code& code, const ScopeTree& structure, Pc test) {
  const Pc loop = structure.loopAround(test);
  if (loop == kNoPc || code[test].result == kNoValue) return false;
  llvm::DenseSet<Value> dependent{code[test].result};
  const auto isDependent = [&](Value value) { return dependent.contains(value); };
  for (bool changed = true; std::exchange(changed, false);) {
    Pc decidedUntil = loop;
    for (Pc pc = loop; pc < structure.end(loop); ++pc) {
      const bool uses = llvm::any_of(code[pc].args, isDependent);
      if (uses && code[pc].op == Op::If) {
        if (structure.reach(pc) <= loop) return true;
        decidedUntil = std::max(decidedUntil, structure.join(pc));
      }
      if ((uses || pc < decidedUntil) && code[pc].result != kNoValue)
        changed |= dependent.insert(code[pc].result).second;
    }
  }
  return false;
}

bool isInvariant(const Code& code, const ScopeTree& structure, Pc loop, Value value) {
  const auto body = llvm::ArrayRef<Instr>(code).slice(loop, structure.end(loop) - loop);
  const auto defines = [&](const Instr& instr) { return instr.result == value; };
  const auto* source = llvm::find_if(body, defines);
  return source == body.end() ||
         (llvm::count_if(code, defines) == 1 && isPure(source->op) &&
          llvm::all_of(source->args, [&](Value arg) { return isInvariant(code, structure, loop, arg); }));
}

/// Whether repeating `instr` gives a new result only if another thread has written in between.
bool isRepeatable(const Program& program, const Instr& instr) {
  using enum AtomicKind;
  if (instr.op == Op::Load) return program.sites[instr.site].isVolatile;
  return instr.op == Op::Atomic &&
         (llvm::is_contained({Load, Cas, Exchange, Or, And}, instr.as<AtomicKind>()) ||
          program.constantOf(instr.args.back()) == 0);
}

/// Whether a loop carries a register across iterations, and so may end without another thread.
bool carriesCounter(llvm::ArrayRef<Instr> code, const ScopeTree& structure, Pc loop) {
  const auto earlier = llvm::map_range(code.take_front(loop), std::mem_fn(&Instr::result));
  return llvm::any_of(code.slice(loop, structure.end(loop) - loop), [&](const Instr& instr) {
    return instr.result != kNoValue && llvm::is_contained(earlier, instr.result);
  });
}

/// Whether the loop around `access` spins on it. A loop with a barrier or a store to the array does not.
bool polls(const Code& code, const ScopeTree& structure, Pc access,
           llvm::function_ref<bool(const Instr&)> sharesArray) {
  const Pc loop = structure.loopAround(access);
  const auto makesProgress = [&](const Instr& instr) {
    return has(instr.op, kAcrossWarps) || (instr.op == Op::Store && sharesArray(instr));
  };
  return std::none_of(code.begin() + loop, code.begin() + structure.end(loop), makesProgress) &&
         llvm::all_of(code[access].args,
                      [&](Value arg) { return isInvariant(code, structure, loop, arg); }) &&
         endsLoop(code, structure, access);
}

}  // namespace

void yieldInSpinLoops(Program& program) {
  Code& code = program.code;
  if (program.shared.empty() ||
      llvm::none_of(code, [&](const Instr& instr) { return isRepeatable(program, instr); }))
    return;
  const ScopeTree structure(code);
  const PointsTo pointsTo(program);
  std::map<Pc, SiteId> ends;
  PointsTo::Targets flags;
  for (const auto [pc, instr] : llvm::enumerate(code)) {
    const auto sharesArray = [&](const Instr& store) {
      return pointsTo.of(store.args[0]).intersects(pointsTo.of(instr.args[0]));
    };
    if (structure.loopAround(pc) == kNoPc || !isRepeatable(program, instr) ||
        !pointsTo.touchesShared(instr) || !polls(code, structure, pc, sharesArray))
      continue;
    ends[structure.end(structure.loopAround(pc))] = instr.site;
    flags |= pointsTo.of(instr.args[0]);
  }
  if (ends.empty()) return;

  Code changed;
  for (auto [pc, instr] : llvm::enumerate(code)) {
    if (ends.contains(pc)) changed.push_back({.op = Op::Yield, .site = ends[pc]});
    const bool isStore = instr.op == Op::Store;
    const Pc loop = structure.loopAround(pc);
    const bool isPoll = instr.op == Op::Load && loop != kNoPc && ends.contains(structure.end(loop));
    if ((isStore || isPoll) && program.sites[instr.site].isVolatile &&
        flags.intersects(pointsTo.of(instr.args[0]))) {
      instr.op = Op::Atomic;
      instr.mode = mode(isStore ? AtomicKind::Store : AtomicKind::Load);
    }
    changed.push_back(std::move(instr));
  }
  code = std::move(changed);
}

Code yieldOnGlobalFlags(const Program& program, const PointsTo& pointsTo, Code code) {
  const ScopeTree structure(code);
  const PointsTo::Targets written = pointsTo.writtenBuffers();
  const bool hasFence = llvm::any_of(code, [](const Instr& instr) { return instr.op == Op::Fence; });
  std::map<Pc, SiteId> ends;
  for (auto [pc, instr] : llvm::enumerate(code)) {
    const Pc loop = structure.loopAround(pc);
    if (loop == kNoPc || instr.result == kNoValue || !isAccess(instr.op)) continue;
    const PointsTo::Targets buffers = pointsTo.buffers(instr.args[0]);
    if (!buffers.intersects(written)) continue;
    const auto sharesArray = [&](const Instr& store) {
      return buffers.intersects(pointsTo.buffers(store.args[0]));
    };
    // Spinning on a plain load is a race, but still counts as a wait unless the loop has a counter.
    const bool repeats =
        isRepeatable(program, instr) || (instr.op == Op::Load && !carriesCounter(code, structure, loop));
    const bool spins = repeats && polls(code, structure, pc, sharesArray);
    if (spins) ends[structure.end(loop)] = instr.site;
    if (instr.op == Op::Load && program.sites[instr.site].isVolatile &&
        (spins || (hasFence && endsLoop(code, structure, pc)))) {
      instr.op = Op::Atomic;
      instr.mode = mode(AtomicKind::Load);
    }
  }
  for (const auto& [end, site] : llvm::reverse(ends))
    code.insert(code.begin() + end, Instr{.op = Op::Yield, .site = site});
  return code;
}

void lingerBeforeSignals(Program& program) {
  Code& code = program.code;
  const auto orders = [](const Instr& instr) {
    return (instr.op == Op::Fence || instr.op == Op::Atomic) && releases(instr);
  };
  if (program.shared.empty() || llvm::none_of(code, orders)) return;
  const PointsTo pointsTo(program);
  Code changed;
  for (Instr& instr : code) {
    if (instr.op == Op::Atomic && writes(instr) && pointsTo.touchesShared(instr))
      changed.push_back({.op = Op::Linger, .site = instr.site});
    changed.push_back(std::move(instr));
  }
  code = std::move(changed);
}

}  // namespace smemlint::ir
