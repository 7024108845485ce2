#include "lifetimes.h"

#include <llvm/ADT/STLExtras.h>

namespace smemlint::analysis {
namespace {

using exec::ExecutionPlan;
using ir::Pc;
using Pairs = std::set<std::pair<std::uint32_t, std::uint32_t>>;

/// Walks back from each read to the write that supplies its value, and notes the objects used on the way.
class BackwardWalk {
 public:
  BackwardWalk(const explore::Trials& trials, Pairs& pairs)
      : trials_(trials), plan_(trials.plan()), pairs_(pairs) {}

  void run() {
    for (Pc pc = 0; pc < plan_.code.size(); ++pc) {
      if (!plan_.objects[pc].empty()) accesses_.push_back(pc);
    }
    for (const Pc pc : accesses_) {
      for (const std::uint32_t object :
           reads(pc) ? llvm::ArrayRef(plan_.objects[pc]) : llvm::ArrayRef<std::uint32_t>())
        followRead(pc, object);
    }
  }

 private:
  [[nodiscard]] bool reads(Pc pc) const {
    const ir::Instr& access = plan_.code[pc];
    return !isContract(access) && (!overwrites(access) || access.result != ir::kNoValue);
  }

  /// Whether other inputs may send the whole block past a branch that the runs have always entered or never.
  [[nodiscard]] bool isOpenChoice(Pc branch) const {
    exec::Taint taint = 0;
    for (const explore::Trial& trial : trials_.all()) {
      if (trial.run.coverage[branch].splitAt != 0) return false;
      taint |= trial.run.coverage[branch].taint;
    }
    return (taint & ~exec::kShape) != 0 && plan_.structure.reach(branch) == branch;
  }

  /// Whether other inputs may point a read at an element that an older write has left.
  [[nodiscard]] bool hasOpenAddress(Pc read) const {
    return plan_.structure.loopAround(read) != ir::kNoPc &&
           llvm::any_of(trials_.all(), [&](const explore::Trial& trial) {
             return (trial.run.coverage[read].taint & exec::kInputs & ~trial.launch.shapeTaint()) != 0;
           });
  }

  /// Whether the walk from a read ends at an earlier access to its object: at a write that comes on every way
  /// there, or at such a read, whose own walk covers the rest.
  [[nodiscard]] bool endsAt(Pc earlier, Pc read) const {
    return !isContract(plan_.code[earlier]) && !hasOpenAddress(read) &&
           llvm::all_of(plan_.controllers(earlier), [&](Pc branch) {
             const bool isAroundBoth =
                 plan_.structure.controls(branch, read) && !inOtherArm(branch, earlier, read);
             return isAroundBoth || (!reads(earlier) && !isOpenChoice(branch));
           });
  }

  [[nodiscard]] bool inOtherArm(Pc branch, Pc a, Pc b) const {
    const ir::Structure& structure = plan_.structure;
    return structure.contains(branch, a) &&
           !(structure.contains(branch, b) &&
             (a < structure.middle(branch)) == (b < structure.middle(branch)));
  }

  /// Walks back over the accesses from `end` to `begin`. Returns whether it got through.
  bool walk(Pc begin, Pc end, Pc read, std::uint32_t object) {
    for (const Pc pc : llvm::reverse(
             llvm::make_range(llvm::lower_bound(accesses_, begin), llvm::lower_bound(accesses_, end)))) {
      for (const std::uint32_t other : plan_.objects[pc]) {
        if (other != object) pairs_.insert(std::minmax(object, other));
      }
      if (llvm::is_contained(plan_.objects[pc], object) && endsAt(pc, read)) return false;
    }
    return true;
  }

  void followRead(Pc read, std::uint32_t object) {
    Pc position = read;
    for (Pc loop = plan_.structure.loopAround(read); loop != ir::kNoPc;
         loop = plan_.structure.loopAround(loop)) {
      if (!walk(loop, position, read, object)) return;
      // The value may also be left from the iteration before.
      walk(position, plan_.structure.end(loop), read, object);
      position = loop;
    }
    walk(0, position, read, object);
  }

  const explore::Trials& trials_;
  const ExecutionPlan& plan_;
  Pairs& pairs_;
  std::vector<Pc> accesses_;  ///< To shared memory, in order.
};

}  // namespace

Pairs findLiveTogether(const explore::Trials& trials) {
  Pairs pairs;
  if (trials.plan().program.shared.size() < 2) return pairs;
  for (const explore::Trial& trial : trials.all())
    pairs.insert(trial.seen.liveTogether.begin(), trial.seen.liveTogether.end());
  BackwardWalk(trials, pairs).run();
  return pairs;
}

}  // namespace smemlint::analysis
