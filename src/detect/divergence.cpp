#include "observers.h"

namespace smemlint::detect {
namespace {

bool inOppositeArms(const ExecutionPlan& plan, Pc a, Pc b) {
  Pc scope = plan.structure.parent(a);
  while (scope != ir::kNoPc && !plan.structure.contains(scope, b)) scope = plan.structure.parent(scope);
  return scope != ir::kNoPc && (a < plan.structure.middle(scope)) != (b < plan.structure.middle(scope));
}

/// True if an exit precedes a barrier in program order, even if the scheduler ran it later.
bool comesBefore(const ExecutionPlan& plan, Pc exit, Pc barrier) {
  for (Pc loop = plan.structure.loopAround(exit); loop != ir::kNoPc; loop = plan.structure.loopAround(loop)) {
    if (plan.structure.contains(loop, barrier)) return false;
  }
  return exit < barrier;
}

bool isWholeWarps(const ThreadGroup& group, const BarrierRelease& release) {
  return llvm::all_of(group.threads, [&](Thread thread) {
    const auto warp = std::ranges::equal_range(group.threads, thread / kWarpSize, {},
                                               [](Thread t) { return t / kWarpSize; });
    return std::ssize(warp) == std::popcount(release.liveLanes[thread / kWarpSize]);
  });
}

class DivergenceDetector final : public Detector {
 public:
  using Detector::Detector;

  void onBarrierRelease(const RunState& state, const BarrierRelease& release) override {
    const ThreadGroup& first = release.groups.front();
    const auto* elsewhere =
        llvm::find_if(release.groups, [&](const ThreadGroup& group) { return group.pc != first.pc; });
    if (elsewhere != release.groups.end()) {
      report(state, release, Kind::Divergence, elsewhere->pc, elsewhere->threads.front());
      // Barriers that face each other in the arms of one branch keep the block in step.
      if (!inOppositeArms(plan, first.pc, elsewhere->pc)) noteMismatch();
    }
    for (const ThreadExit& gone : release.departures) {
      if (gone.pc != ir::kNoPc && (gone.when <= first.since || comesBefore(plan, gone.pc, first.pc) ||
                                   inOppositeArms(plan, first.pc, gone.pc))) {
        report(state, release, Kind::EarlyExit, gone.pc, gone.thread);
      } else {
        report(state, release, Kind::Divergence, ir::kNoPc, gone.thread);
        unbalanced_ = true;
        noteMismatch();
      }
    }
  }

  /// Drops the hazards found after barriers paired up wrongly, unless all arms had equally many barriers.
  void onFinish(const RunState&) override {
    while (unbalanced_ && seen.hazards.size() > *beforeMismatch_) seen.hazards.pop_back();
  }

 private:
  void noteMismatch() { beforeMismatch_ = beforeMismatch_.value_or(seen.hazards.size()); }

  void report(const RunState& state, const BarrierRelease& release, Kind kind, Pc otherPc, Thread other) {
    const ThreadGroup& waiter = release.groups.front();
    const auto [observation, added] = seen.observe(kind, waiter.pc, otherPc);
    if (!added) return;
    facts::Hazard& hazard = observation.hazard;
    hazard.first = {.thread = waiter.threads.front()};
    hazard.second = {.thread = other};
    hazard.withinWarp = isWholeWarps(waiter, release);

    const auto& coverage = state.run.coverage;
    const auto controllers = plan.controllers(kind == Kind::EarlyExit ? otherPc : waiter.pc);
    const auto* cause =
        std::ranges::max_element(controllers, {}, [&](Pc branch) { return coverage[branch].splitAt; });
    if (cause == controllers.end()) return;
    hazard.cause = plan.code[*cause].site;
    observation.taint = coverage[*cause].taint;
    hazard.byData = (observation.taint & kThreadData) != 0;
    observation.guardedBySizeTest = comparesSizes(plan, plan.code[*cause].args[0]);
  }

  std::optional<std::size_t> beforeMismatch_;  ///< The number of observations at the first mismatch.
  bool unbalanced_ = false;
};

}  // namespace

std::unique_ptr<Detector> watchDivergence(const ExecutionPlan& plan, Observations& seen) {
  return std::make_unique<DivergenceDetector>(plan, seen);
}

}  // namespace smemlint::detect
