#include "mechanism.h"

namespace smemlint::exec {
namespace {

/// The instructions that all 128 threads of a warpgroup must run: wgmma, for which they wait, and setmaxnreg.
class WarpgroupSync final : public SyncMechanism {
 public:
  using SyncMechanism::SyncMechanism;

  void arrive(const Instr& instr) override {
    if (instr.op == Op::ResizeRegisters) {
      resizedAt_.resize(state.layout.count(), ir::kNoPc);
      for (const Thread thread : state.running()) resizedAt_[thread] = state.pc();
    } else if (!state.scheduler.runsWhole(kWarpgroupSize)) {
      state.scheduler.parkAll();
    }
  }

  void finish() override {
    for (const auto [position, pc] : llvm::enumerate(resizedAt_)) {
      const auto thread = static_cast<Thread>(position);
      if (state.rankOf(thread) % kWarpgroupSize == 0 ||
          (pc == ir::kNoPc) == (resizedAt_[thread - 1] == ir::kNoPc))
        continue;
      const Step own{pc, thread};
      const Step before{resizedAt_[thread - 1], static_cast<Thread>(thread - 1)};
      if (state.run.onTrack) pc != ir::kNoPc ? report(own, before) : report(before, own);
      return;
    }
  }

  bool wake() override {
    std::map<Team, std::size_t> present;
    for (const ThreadGroup& group : state.scheduler.waiting()) {
      if (!isHere(group)) continue;
      for (const Thread thread : group.threads) ++present[{group.pc, leaderOf(thread)}];
    }
    return release([&](Team team) { return present[team] == kWarpgroupSize; });
  }

  /// Resumes the most deeply nested group, so that it can catch up with the missing threads.
  bool abandon() override {
    std::optional<Step> caller;
    const auto depthOf = [&](Pc pc) { return state.plan.controllers(pc).size(); };
    for (const ThreadGroup& group : state.scheduler.waiting()) {
      if (isHere(group) && (!caller || depthOf(group.pc) > depthOf(caller->pc)))
        caller = {group.pc, group.threads.front()};
    }
    if (!caller) return false;
    // Report only the first hang, since later ones may be consequences.
    if (!std::exchange(hasAbandoned_, true) && state.run.onTrack) explainHang(*caller);
    state.noteCutoff(CutoffReason::AbandonedWait, caller->pc);
    return release([&](Team team) { return team.first == caller->pc; });
  }

 private:
  /// A pc and a warpgroup leader.
  using Team = std::pair<Pc, Thread>;

  [[nodiscard]] bool isHere(const ThreadGroup& group) const {
    return state.opAt(group.pc) == Op::WholeWarpgroup;
  }

  bool release(llvm::function_ref<bool(Team)> passes) {
    return !resume(Op::WholeWarpgroup, [&](const Instr& instr, Thread thread) {
              return passes({state.plan.pcOf(instr), leaderOf(thread)});
            }).empty();
  }

  /// Reports a missing thread, preferring an exited or nonexistent one, which no other fault explains.
  void explainHang(Step caller) const {
    const Thread leader = leaderOf(caller.thread);
    std::vector<Pc> places(kWarpgroupSize, ir::kNoPc);
    for (const ThreadGroup& group : state.scheduler.waiting()) {
      for (const Thread thread : group.threads) {
        if (leaderOf(thread) == leader) places[thread - leader] = group.pc;
      }
    }
    auto absent = llvm::find(places, ir::kNoPc);
    if (absent == places.end()) {
      if (!llvm::all_of(places, [&](Pc pc) { return waitsForTeam(pc); })) return;
      absent = llvm::find_if(places, [&](Pc pc) { return pc != caller.pc; });
    }
    report(caller, {*absent, static_cast<Thread>(leader + (absent - places.begin()))});
  }

  void report(Step caller, Step other) const {
    state.emit(&Observer::onMaskFault,
               MaskFault{MaskFault::Kind::PartialWarpgroup, caller, other, UINT32_MAX, UINT32_MAX});
  }

  std::vector<Pc> resizedAt_;  ///< The pc of each thread's setmaxnreg.
  bool hasAbandoned_ = false;
};

}  // namespace

std::unique_ptr<SyncMechanism> makeWarpgroups(State& state) { return std::make_unique<WarpgroupSync>(state); }

}  // namespace smemlint::exec
