#include "describe.h"

#include <llvm/ADT/SetOperations.h>

#include "lifetimes.h"
#include "smemlint/detect/profiler.h"
#include "smemlint/ir/dependence.h"

namespace smemlint::analysis {
namespace {

using exec::ExecutionPlan;
using explore::Trial;
using ir::Op;
using ir::Pc;

void describeSplits(const explore::Trials& trials, facts::KernelFacts& facts) {
  const ExecutionPlan& plan = trials.plan();
  for (const Pc branch : plan.branches) {
    if (llvm::any_of(trials.all(),
                     [&](const Trial& trial) { return trial.run.coverage[branch].splitAt != 0; }))
      markSplit(plan.program, plan.code, plan.structure, branch, facts.splitStatements);
    if (llvm::any_of(trials.all(), [&](const Trial& trial) { return trial.run.coverage[branch].splitWarp; }))
      markSplit(plan.program, plan.code, plan.structure, branch, facts.splitWarpStatements);
  }
}

std::set<std::uint32_t> findCoordinators(const ExecutionPlan& plan) {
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
  facts.coordinators = findCoordinators(plan);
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

void describeLaunches(const explore::KernelContext& context, explore::Exploration& runs,
                      facts::KernelFacts& facts) {
  for (const explore::SeededLaunch& start : runs.seeds) {
    if (start.origin.host == nullptr) continue;
    for (const exec::Launch& launch : start.launches)
      facts.launches.push_back({describeLaunch(start.origin, launch), isSizeKnown(launch)});
  }
  const auto isDynamic = [](const facts::LaunchFact& launch) {
    return launch.sizeKnown && *launch.launchInfo.dynamicBytes != 0;
  };
  if (llvm::any_of(facts.launches, isDynamic)) facts.optIns = optIns(context, runs.trials);
}

void describeRuns(const explore::KernelContext& context, explore::Exploration& runs,
                  facts::KernelFacts& facts) {
  for (const Trial& trial : runs.trials.all()) {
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

facts::Profile profile(explore::Trials& trials) {
  detect::Profiler profiler(trials.plan());
  for (const Trial& trial : trials.all()) {
    profiler.start({describeLaunch(trial.origin, trial.launch), isSizeKnown(trial.launch)}, trial.run);
    trials.repeat(trial, trials.plan(), profiler);
  }
  return std::move(profiler).take();
}

}  // namespace smemlint::analysis
