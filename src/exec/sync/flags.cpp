#include "mechanism.h"

namespace smemlint::exec {
namespace {

/// Runs fences and spin loops on flags. The flag accesses themselves pass the vector clocks.
class FlagSync final : public SyncMechanism {
 public:
  explicit FlagSync(State& state) : SyncMechanism(state), lastSeen_(state.layout.count()) {}

  void arrive(const Instr& instr) override {
    if (instr.op == Op::Yield) return state.scheduler.parkAll();
    if (instr.op == Op::Linger)
      return state.scenario.signals != Scenario::FlagSchedule::Prompt ? state.scheduler.parkAll() : void();
    if (state.plan.followsGlobal()) state.signals.fence(state.running(), instr);
    if (acquires(instr)) state.fences.acquireFence(state.running());
    if (releases(instr) && !state.fences.releaseFence(state.running(), instr))
      state.noteDependence(ScheduleDependence::WeakOrder);
  }

  bool wake() override {
    const auto hasNews = [&](const Instr&, Thread thread) {
      return std::exchange(lastSeen_[thread], state.memoryChanges) != state.memoryChanges;
    };
    return !resume(Op::Yield, hasNews).empty();
  }

  bool wakeByAssumption() override {
    std::set<unsigned> warps;
    for (const ThreadGroup& group : state.scheduler.waiting()) {
      if (state.opAt(group.pc) == Op::Linger)
        warps.insert({group.threads.front() / kWarpSize, group.threads.back() / kWarpSize});
    }
    if (warps.empty()) return false;
    const unsigned next =
        state.scenario.signals == Scenario::FlagSchedule::LowestWarpFirst ? *warps.begin() : *warps.rbegin();
    return !resume(Op::Linger, [&](const Instr&, Thread thread) {
              return thread / kWarpSize == next;
            }).empty();
  }

  /// Reports a spin loop as hung, unless it counts attempts or other data might set the flag.
  [[nodiscard]] std::optional<SyncFault> explain(const ThreadGroup& group) const override {
    if (state.opAt(group.pc) != Op::Yield) return std::nullopt;
    const ExecutionPlan::Loop& loop = state.plan.loop(state.plan.structure.loopAround(group.pc));
    if (loop.exits.size() != 1 || !loop.carried.empty() || (state.run.conditionTaint & kData) != 0)
      return std::nullopt;
    return SyncFault{.what = {ir::BarrierFault::Kind::UnsetFlag}, .first = {group.pc, group.threads.front()}};
  }

 private:
  std::vector<std::uint64_t> lastSeen_;  ///< State::memoryChanges when each thread last resumed.
};

}  // namespace

std::unique_ptr<SyncMechanism> makeFlags(State& state) { return std::make_unique<FlagSync>(state); }

}  // namespace smemlint::exec
