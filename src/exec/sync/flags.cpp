#include "mechanism.h"

namespace smemlint::exec {
namespace {

using ir::Op;

/// Fences, and loops that wait for a word of memory to change. The accesses themselves pass the
/// clocks.
class Flags final : public Mechanism {
 public:
  explicit Flags(State& state) : Mechanism(state), lastSeen_(state.threadLayout.count()) {}

  void arrive(const ir::Instr& instr) override {
    if (instr.op == Op::Yield) return state.scheduler.parkAll();
    if (instr.op == Op::Linger)
      return state.scenario.signals != Scenario::Signals::Prompt ? state.scheduler.parkAll() : void();
    if (state.plan.followsGlobal()) state.signals.fence(state.scheduler.running, instr);
    if (acquires(instr)) state.fences.acquireFence(state.scheduler.running);
    if (releases(instr) && !state.fences.releaseFence(state.scheduler.running, instr))
      state.noteScheduleDependence(ScheduleDependence::WeakOrder, state.scheduler.pc);
  }

  bool wake() override {
    const auto hasNews = [&](const ir::Instr&, Thread thread) {
      return std::exchange(lastSeen_[thread], state.memoryChanges) != state.memoryChanges;
    };
    return !resume(Op::Yield, hasNews).empty();
  }

  bool giveUp() override {
    std::set<unsigned> warps;
    for (const Group& group : state.scheduler.waiting()) {
      if (state.plan.code[group.pc].op == Op::Linger)
        warps.insert({group.threads.front() / kWarpSize, group.threads.back() / kWarpSize});
    }
    if (warps.empty()) return false;
    const unsigned next =
        state.scenario.signals == Scenario::Signals::LowestWarpFirst ? *warps.begin() : *warps.rbegin();
    return !resume(Op::Linger, [&](const ir::Instr&, Thread thread) {
              return thread / kWarpSize == next;
            }).empty();
  }

  /// A loop that counts its attempts may give up by itself, and other data might have set the flag.
  [[nodiscard]] std::optional<Fault> explain(const Group& group) const override {
    if (state.plan.code[group.pc].op != Op::Yield) return std::nullopt;
    const ExecutionPlan::Loop& loop = state.plan.loop(state.plan.structure.loopAround(group.pc));
    if (loop.exits.size() != 1 || !loop.carried.empty() || (state.run.conditionTaint & kData) != 0)
      return std::nullopt;
    return Fault{.what = {ir::BarrierFault::Kind::UnsetFlag}, .first = {group.pc, group.threads.front()}};
  }

 private:
  std::vector<std::uint64_t> lastSeen_;  ///< State::memoryChanges when each thread last went on.
};

}  // namespace

std::unique_ptr<Mechanism> makeFlags(State& state) { return std::make_unique<Flags>(state); }

}  // namespace smemlint::exec
