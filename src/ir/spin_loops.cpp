#include "smemlint/ir/spin_loops.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/SetVector.h>

#include <map>

#include "smemlint/ir/structure.h"

namespace smemlint::ir {
namespace {

/// Whether the result of an instruction decides if a loop around it goes on.
bool endsLoop(const Code& code, const ScopeTree& structure, Pc loop, Pc test) {
  if (code[test].result == kNoValue) return false;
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

/// Whether a value may rest on a register that one iteration of a loop hands to the next.
bool restsOnCarried(const Code& code, const ScopeTree& structure, Pc loop, Value value) {
  const auto body = llvm::ArrayRef<Instr>(code).slice(loop, structure.end(loop) - loop);
  llvm::SetVector<Value> sources;
  sources.insert(value);
  for (std::size_t next = 0; next < sources.size(); ++next) {
    const auto defines = [source = sources[next]](const Instr& instr) { return instr.result == source; };
    for (const Instr& instr : llvm::make_filter_range(body, defines)) {
      if (llvm::any_of(llvm::ArrayRef<Instr>(code).take_front(loop), defines)) return true;
      sources.insert_range(instr.args);
    }
  }
  return false;
}

/// Whether a loop goes on until memory changes, as it does if neither `access` nor an exit uses a counter.
bool onlyWaits(const Code& code, const ScopeTree& structure, Pc loop, Pc access) {
  return llvm::none_of(llvm::seq(loop, structure.end(loop)), [&](Pc pc) {
    return (pc == access || (code[pc].op == Op::If && structure.reach(pc) <= loop)) &&
           restsOnCarried(code, structure, loop, code[pc].args[0]);
  });
}

/// The loop that spins on `access`, or kNoPc. It is the innermost one, or the next if that goes over an array
/// of flags. A loop with a barrier or a store to the array does not spin.
Pc pollingLoop(const Code& code, const ScopeTree& structure, Pc access,
               llvm::function_ref<bool(const Instr&)> sharesArray) {
  const Pc inner = structure.loopAround(access);
  const bool readsOneWord =
      llvm::all_of(code[access].args, [&](Value arg) { return isInvariant(code, structure, inner, arg); });
  const Pc loop = readsOneWord ? inner : structure.loopAround(inner);
  const auto makesProgress = [&](const Instr& instr) {
    return has(instr.op, kAcrossWarps) || (instr.op == Op::Store && sharesArray(instr));
  };
  const bool spins =
      loop != kNoPc && std::none_of(code.begin() + loop, code.begin() + structure.end(loop), makesProgress) &&
      endsLoop(code, structure, loop, access) && (readsOneWord || onlyWaits(code, structure, loop, access));
  return spins ? loop : kNoPc;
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
  std::set<Pc> polls;
  for (const auto [pc, instr] : llvm::enumerate(code)) {
    const auto sharesArray = [&](const Instr& store) {
      return pointsTo.of(store.args[0]).intersects(pointsTo.of(instr.args[0]));
    };
    if (structure.loopAround(pc) == kNoPc || !isRepeatable(program, instr) || !pointsTo.touchesShared(instr))
      continue;
    const Pc loop = pollingLoop(code, structure, pc, sharesArray);
    if (loop == kNoPc) continue;
    ends[structure.end(loop)] = instr.site;
    flags |= pointsTo.of(instr.args[0]);
    for (const Pc other : llvm::seq(loop, structure.end(loop))) {
      if (code[other].op != Op::Load || !isRepeatable(program, code[other])) continue;
      polls.insert(other);
      // A loop that watches a whole array of flags means its other volatile reads to be repeated too.
      if (loop != structure.loopAround(pc)) flags |= pointsTo.of(code[other].args[0]);
    }
  }
  if (ends.empty()) return;

  Code changed;
  for (auto [pc, instr] : llvm::enumerate(code)) {
    if (ends.contains(pc)) changed.push_back({.op = Op::Yield, .site = ends[pc]});
    const bool isStore = instr.op == Op::Store;
    if ((isStore || polls.contains(pc)) && program.sites[instr.site].isVolatile &&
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
    const bool spins = repeats && pollingLoop(code, structure, pc, sharesArray) == loop;
    if (spins) ends[structure.end(loop)] = instr.site;
    if (instr.op == Op::Load && program.sites[instr.site].isVolatile &&
        (spins || (hasFence && endsLoop(code, structure, loop, pc)))) {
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
