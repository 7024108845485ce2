#include "describe.h"

#include <llvm/ADT/SetOperations.h>

#include "smemlint/detect/profiler.h"
#include "smemlint/ir/dependence.h"

namespace smemlint::analysis {
namespace {

using exec::ExecutionPlan;
using explore::ScenarioRun;
using ir::Op;
using ir::Pc;
using Pairs = std::set<std::pair<std::uint32_t, std::uint32_t>>;

/// Walks back from each read to the write that supplies its value, and notes the objects used on the way.
class LivenessWalk {
 public:
  LivenessWalk(const explore::ScenarioRunner& trials, Pairs& pairs)
      : trials_(trials), plan_(trials.plan()), pairs_(pairs) {}

  void run() {
    for (Pc pc = 0; pc < plan_.code.size(); ++pc) {
      if (!plan_.objects[pc].empty()) accesses_.push_back(pc);
    }
    for (const Pc pc : accesses_) {
      if (!reads(pc)) continue;
      for (const std::uint32_t object : plan_.objects[pc]) followRead(pc, object);
    }
  }

 private:
  [[nodiscard]] bool reads(Pc pc) const {
    const ir::Instr& access = plan_.code[pc];
    return !isContract(access) && (!overwrites(access) || access.result != ir::kNoValue);
  }

  /// Whether a uniform branch depends on inputs, so that the runs may have missed an arm.
  [[nodiscard]] bool isOpenChoice(Pc branch) const {
    exec::Taint taint = 0;
    for (const ScenarioRun& trial : trials_.all()) {
      if (trial.run.coverage[branch].splitAt != 0) return false;
      taint |= trial.run.coverage[branch].taint;
    }
    return (taint & ~exec::kShape) != 0 && plan_.structure.reach(branch) == branch;
  }

  /// Whether other inputs may point a read at an element that an older write has left.
  [[nodiscard]] bool hasOpenAddress(Pc read) const {
    return plan_.structure.loopAround(read) != ir::kNoPc &&
           llvm::any_of(trials_.all(), [&](const ScenarioRun& trial) {
             return (trial.run.coverage[read].taint & exec::kInputs & ~trial.launch.shapeTaint()) != 0;
           });
  }

  /// Whether the walk from a read stops at `earlier`: a write on every path, or a dominating read.
  [[nodiscard]] bool endsAt(Pc earlier, Pc read) const {
    return !isContract(plan_.code[earlier]) && !hasOpenAddress(read) &&
           llvm::all_of(plan_.controllers(earlier), [&](Pc branch) {
             const bool isAroundBoth =
                 plan_.structure.controls(branch, read) && !inOtherArm(branch, earlier, read);
             return isAroundBoth || (!reads(earlier) && !isOpenChoice(branch));
           });
  }

  [[nodiscard]] bool inOtherArm(Pc branch, Pc a, Pc b) const {
    const ir::ScopeTree& structure = plan_.structure;
    return structure.contains(branch, a) &&
           !(structure.contains(branch, b) &&
             (a < structure.middle(branch)) == (b < structure.middle(branch)));
  }

  /// Walks the accesses from `end` back to `begin`. Returns false if a definition stopped the walk.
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

  const explore::ScenarioRunner& trials_;
  const ExecutionPlan& plan_;
  Pairs& pairs_;
  std::vector<Pc> accesses_;  ///< The shared accesses, in program order.
};

/// The pairs of shared objects with overlapping live ranges, from both the runs and the code.
Pairs findLiveTogether(const explore::ScenarioRunner& trials) {
  Pairs pairs;
  if (trials.plan().program.shared.size() < 2) return pairs;
  for (const ScenarioRun& trial : trials.all())
    pairs.insert(trial.seen.liveTogether.begin(), trial.seen.liveTogether.end());
  LivenessWalk(trials, pairs).run();
  return pairs;
}

void describeSplits(const explore::ScenarioRunner& trials, facts::KernelFacts& facts) {
  const ExecutionPlan& plan = trials.plan();
  for (const Pc branch : plan.branches) {
    if (llvm::any_of(trials.all(),
                     [&](const ScenarioRun& trial) { return trial.run.coverage[branch].splitAt != 0; }))
      markSplit(plan.program, plan.code, plan.structure, branch, facts.splitStatements);
    if (llvm::any_of(trials.all(),
                     [&](const ScenarioRun& trial) { return trial.run.coverage[branch].splitWarp; }))
      markSplit(plan.program, plan.code, plan.structure, branch, facts.splitWarpStatements);
  }
}

std::set<std::uint32_t> findSyncingFrames(const ExecutionPlan& plan) {
  std::array<std::set<std::uint32_t>, 2> frames;
  for (const auto [instr, objects] : llvm::zip(plan.code, plan.objects)) {
    const bool waits = llvm::is_contained(
        {Op::Barrier, Op::NamedBarrier, Op::AsyncWait, Op::MatrixWait, Op::MbarrierWait}, instr.op);
    if (!waits && (objects.empty() || !isAccess(instr.op) || isContract(instr))) continue;
    std::uint32_t frame = plan.program.sites[instr.site].frame;
    while (frames.at(waits ? 1 : 0).insert(frame).second && frame != 0)
      frame = plan.program.frames[frame].parent;
  }
  return llvm::set_intersection(frames[0], frames[1]);
}

bool isSizeKnown(const exec::Launch& launch) {
  return launch.dynamicBytes && launch.dynamicBytes->taint == 0;
}

}  // namespace

void describeCode(const ExecutionPlan& plan, facts::KernelFacts& facts) {
  facts.syncingFrames = findSyncingFrames(plan);
  for (const auto [instr, objects] : llvm::zip(plan.code, plan.objects)) {
    const bool hiddenUse =
        instr.op == Op::Opaque && !isExternal(instr) && plan.program.sites[instr.site].library;
    facts.usesShared |= !objects.empty() || hiddenUse || has(instr.op, ir::kAcrossWarps);
    facts.usesMasks |= has(instr.op, ir::kNamesLanes);
    facts.accessedObjects.insert(objects.begin(), objects.end());
    if (!writes(instr) || instr.op == Op::Atomic || plan.program.sites[instr.site].isVolatile)
      facts.readObjects.insert(objects.begin(), objects.end());
  }
}

void describeLaunches(const explore::KernelContext& context, explore::KernelRuns& runs,
                      facts::KernelFacts& facts) {
  for (const explore::ReachedLaunch& seed : runs.seeds) {
    if (seed.origin.host == nullptr) continue;
    for (const exec::Launch& launch : seed.launches)
      facts.launches.push_back({describeLaunch(seed.origin, launch), isSizeKnown(launch)});
  }
  const auto isDynamic = [](const facts::KnownLaunch& launch) {
    return launch.sizeKnown && *launch.launchInfo.dynamicBytes != 0;
  };
  if (llvm::any_of(facts.launches, isDynamic)) facts.optIns = optIns(context, runs.trials);
}

void describeRuns(const explore::KernelContext& context, explore::KernelRuns& runs,
                  facts::KernelFacts& facts) {
  for (const ScenarioRun& trial : runs.trials.all()) {
    ++facts.runs;
    facts.cutShort |= trial.run.cutShort;
    facts.reachedObjects.insert(trial.seen.reachedObjects.begin(), trial.seen.reachedObjects.end());
    if (llvm::none_of(facts.triedLaunches, [&](const facts::LaunchDescription& known) {
          return known.block == trial.launch.shape();
        }))
      facts.triedLaunches.push_back(describeLaunch(trial.origin, trial.launch));
  }
  facts.shapesKnown =
      runs.ledger.entries().empty() && !facts.ledger.has(ir::LedgerKind::UnfollowedLaunch) &&
      context.launchers.sideEntries.empty() &&
      llvm::none_of(facts.triedLaunches, std::mem_fn(&facts::LaunchDescription::blockAssumed));
  facts.allReached = runs.unreached().empty();
  facts.liveTogether = findLiveTogether(runs.trials);
  describeSplits(runs.trials, facts);
  describeLaunches(context, runs, facts);
}

facts::AccessProfile profile(explore::ScenarioRunner& trials) {
  detect::Profiler profiler(trials.plan());
  for (const ScenarioRun& trial : trials.all()) {
    profiler.start({describeLaunch(trial.origin, trial.launch), isSizeKnown(trial.launch)}, trial.run);
    trials.repeat(trial, trials.plan(), profiler);
  }
  return std::move(profiler).take();
}

}  // namespace smemlint::analysis
