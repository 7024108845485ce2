#include <llvm/ADT/STLExtras.h>

#include "mechanism.h"
#include "smemlint/ir/architecture.h"

namespace smemlint::exec {
namespace {

using ir::Op;

/// The wait before a wgmma, which all 128 threads of a warpgroup must run together.
class Warpgroups final : public Mechanism {
 public:
  using Mechanism::Mechanism;

  void arrive(const ir::Instr& /*instr*/) override {
    if (!state.scheduler.runsWhole(kWarpgroupSize)) state.scheduler.parkAll();
  }

  bool wake() override {
    std::map<Team, std::size_t> present;
    for (const Group& group : state.scheduler.waiting()) {
      if (!isHere(group)) continue;
      for (const Thread thread : group.threads) ++present[{group.pc, leaderOf(thread)}];
    }
    return letGo([&](Team team) { return present[team] == kWarpgroupSize; });
  }

  /// The group under the most branches goes on, so that it can catch up with the threads that it lacks.
  bool abandon() override {
    std::optional<Step> caller;
    const auto depthOf = [&](Pc pc) { return state.plan.controllers(pc).size(); };
    for (const Group& group : state.scheduler.waiting()) {
      if (isHere(group) && (!caller || depthOf(group.pc) > depthOf(caller->pc)))
        caller = {group.pc, group.threads.front()};
    }
    if (!caller) return false;
    // Later, the threads are out of step through no fault of other instructions.
    if (!std::exchange(hasAbandoned_, true) && state.run.onTrack) explainHang(*caller);
    state.noteCutoff(Cutoff::AbandonedWait, caller->pc);
    return letGo([&](Team team) { return team.first == caller->pc; });
  }

 private:
  /// An instruction, and the first thread of a warpgroup.
  using Team = std::pair<Pc, Thread>;

  static Thread leaderOf(Thread thread) { return thread - thread % kWarpgroupSize; }
  [[nodiscard]] bool isHere(const Group& group) const {
    return state.plan.code[group.pc].op == Op::WholeWarpgroup;
  }

  bool letGo(llvm::function_ref<bool(Team)> passes) {
    return !resume(Op::WholeWarpgroup, [&](const ir::Instr& instr, Thread thread) {
              return passes({state.plan.pcOf(instr), leaderOf(thread)});
            }).empty();
  }

  /// A thread that has exited, or that the block lacks, cannot come whatever else has gone wrong.
  void explainHang(Step caller) const {
    const Thread leader = leaderOf(caller.thread);
    std::vector<Pc> places(kWarpgroupSize, ir::kNoPc);
    for (const Group& group : state.scheduler.waiting()) {
      for (const Thread thread : group.threads) {
        if (leaderOf(thread) == leader) places[thread - leader] = group.pc;
      }
    }
    auto absent = llvm::find(places, ir::kNoPc);
    if (absent == places.end()) {
      if (!llvm::all_of(places, [&](Pc pc) { return waitsForTeam(pc); })) return;
      absent = llvm::find_if(places, [&](Pc pc) { return pc != caller.pc; });
    }
    const Step other{*absent, static_cast<Thread>(leader + (absent - places.begin()))};
    state.emit(&Observer::onMaskFault,
               MaskFault{MaskFault::Kind::PartialWarpgroup, caller, other, UINT32_MAX, UINT32_MAX});
  }

  bool hasAbandoned_ = false;
};

}  // namespace

std::unique_ptr<Mechanism> makeWarpgroups(State& state) { return std::make_unique<Warpgroups>(state); }

}  // namespace smemlint::exec
