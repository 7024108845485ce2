#include <bit>

#include "mechanism.h"

namespace smemlint::exec {
namespace {

std::uint32_t bitOf(Thread thread) { return 1U << (thread % kWarpSize); }

bool isAligned(const Instr& instr) { return gathers(instr) && !gathers(instr, ir::ConvergeKind::Election); }

/// __syncwarp(), and the convergence before a warp collective. As on sm_70 and later, calls of one kind and
/// mask pair up unless they are `.aligned`, and exited lanes are not awaited.
class WarpBarrier final : public SyncMechanism {
 public:
  explicit WarpBarrier(State& state) : SyncMechanism(state), calls_(state.layout.count()) {}

  void arrive(const Instr& instr) override {
    Scheduler& scheduler = state.scheduler;
    const Operand masks = state.operand(instr, 0);
    if (gathers(instr) && state.taintOf(instr) == 0 && masks.isUniform() && masks[0] == UINT32_MAX &&
        scheduler.runsWhole(kWarpSize))
      return;
    const Operand distances = state.operand(instr, 1);
    const Operand widths = state.operand(instr, 2);
    const std::uint32_t kind = instr.op == Op::WarpSync ? 0
                               : isAligned(instr)       ? ~scheduler.pc
                                                        : instr.mode << 8 | instr.index;
    const Taint taint = state.taintOf(instr);
    state.run.used |= taint & ~kData;
    for (const Thread thread : scheduler.running) {
      const unsigned lane = thread % kWarpSize;
      const unsigned source = instr.args.size() > 1 ? sourceLane(static_cast<ir::ShuffleKind>(instr.index),
                                                                 lane, distances[thread], widths[thread])
                                                    : lane;
      calls_[thread] = {kind, static_cast<std::uint32_t>(masks[thread]), scheduler.pc, source, taint};
    }
    const LaneSets passing = meet(scheduler.running);
    if (passing == scheduler.lanesOf(scheduler.running)) return;
    scheduler.park([&](Thread thread) { return (passing[thread / kWarpSize] & bitOf(thread)) == 0; });
  }

  bool wake() override {
    const LaneSets passing = meet(waiters());
    return release([&](Pc, Thread thread) { return (passing[thread / kWarpSize] & bitOf(thread)) != 0; });
  }

  /// Resumes the most deeply nested group, so that it can catch up with the missing lanes.
  bool abandon() override {
    const Threads stuck = waiters();
    if (stuck.empty()) return false;
    const Thread caller = std::ranges::min(stuck, {}, [&](Thread thread) {
      return std::pair(-std::ssize(state.plan.controllers(calls_[thread].pc)), calls_[thread].pc);
    });
    const Pc pc = calls_[caller].pc;
    explainHang(caller, stuck);
    hasGivenUp_ = true;
    state.noteCutoff(CutoffReason::AbandonedWait, pc);
    forEachTeam(stuck, [&](ThreadSpan team, std::uint32_t) {
      if (calls_[team.front()].pc == pc) pass(team);
    });
    return release([&](Pc at, Thread) { return at == pc; });
  }

 private:
  struct CollectiveCall {
    std::uint32_t kind = 0;  ///< 0 for __syncwarp; unique for each aligned instruction.
    std::uint32_t mask = 0;
    Pc pc = 0;
    unsigned source = 0;  ///< The lane that a shuffle reads.
    Taint taint = 0;

    [[nodiscard]] bool pairsWith(const CollectiveCall& other) const {
      return kind == other.kind && mask == other.mask;
    }
  };

  [[nodiscard]] const Instr& instrOf(Thread caller) const { return state.plan.code[calls_[caller].pc]; }
  [[nodiscard]] bool namesLanes(Pc pc) const { return has(state.opAt(pc), ir::kNamesLanes); }

  [[nodiscard]] Threads waiters() const {
    Threads threads;
    for (const ThreadGroup& group : state.scheduler.waiting()) {
      if (namesLanes(group.pc)) llvm::append_range(threads, group.threads);
    }
    llvm::sort(threads);
    return threads;
  }

  bool release(llvm::function_ref<bool(Pc, Thread)> passes) {
    return !state.scheduler.resume([&](Pc pc) { return namesLanes(pc); }, passes).empty();
  }

  /// A team is the lanes of one warp whose calls pair up.
  void forEachTeam(ThreadSpan threads, llvm::function_ref<void(ThreadSpan, std::uint32_t)> visit) const {
    llvm::SmallVector<Thread, kWarpSize> team;
    while (!threads.empty()) {
      const auto warp = takeWarp(threads);
      const auto pairsWithFirst = [&](Thread thread) {
        return calls_[thread].pairsWith(calls_[warp.front()]);
      };
      if (warp.size() == kWarpSize && llvm::all_of(warp, pairsWithFirst)) {
        visit(warp, UINT32_MAX);
        continue;
      }
      std::uint32_t visited = 0;
      for (const Thread leader : warp) {
        if ((visited & bitOf(leader)) != 0) continue;
        std::uint32_t lanes = 0;
        team.clear();
        for (const Thread thread : warp) {
          if (!calls_[thread].pairsWith(calls_[leader])) continue;
          team.push_back(thread);
          lanes |= bitOf(thread);
        }
        visited |= lanes;
        visit(team, lanes);
      }
    }
  }

  [[nodiscard]] std::uint32_t missing(Thread member, std::uint32_t lanes) const {
    return calls_[member].mask & state.scheduler.liveLanes()[member / kWarpSize] & ~lanes;
  }

  /// Returns the lanes whose teams are complete. A team with a caller outside its mask never waits.
  LaneSets meet(ThreadSpan threads) {
    LaneSets passing(state.scheduler.liveLanes().size());
    forEachTeam(threads, [&](ThreadSpan team, std::uint32_t lanes) {
      const std::uint32_t outside = lanes & ~calls_[team.front()].mask;
      if (outside == 0 && missing(team.front(), lanes) != 0) return;
      if (outside != 0)
        report(MaskFault::Kind::CallerOutside, laneOf(team.front(), outside), outside);
      else if (lanes != UINT32_MAX && gathers(instrOf(team.front()), ir::ConvergeKind::WholeWarp))
        report(MaskFault::Kind::PartialWarp, team.front(), ~lanes, {.thread = laneOf(team.front(), ~lanes)});
      else
        checkSources(team, lanes);
      passing[team.front() / kWarpSize] |= lanes;
      pass(team);
    });
    return passing;
  }

  void pass(ThreadSpan team) {
    if (gathers(instrOf(team.front()))) return;
    if (calls_[team.front()].kind != 0) return state.emit(&Observer::onConverged, team);
    state.order.synchronize(team);
    state.run.work += state.layout.count() / 4;
  }

  static Thread laneOf(Thread inWarp, std::uint32_t lanes) {
    return inWarp - inWarp % kWarpSize + std::countr_zero(lanes);
  }

  void checkSources(ThreadSpan team, std::uint32_t lanes) {
    std::uint32_t absent = 0;
    for (const Thread thread : team) absent |= 1U << calls_[thread].source & ~lanes;
    if (absent == 0) return;
    const Thread source = laneOf(team.front(), absent);
    const Thread reader =
        *llvm::find_if(team, [&](Thread thread) { return calls_[thread].source == source % kWarpSize; });
    const std::uint32_t gone = calls_[reader].mask & ~lanes;
    report(MaskFault::Kind::AbsentSource, reader, (gone & bitOf(source)) != 0 ? gone : absent,
           {.thread = source});
  }

  /// Reports lanes that never arrive, unless they are in a wait that another fault may block.
  void explainHang(Thread caller, ThreadSpan stuck) {
    std::uint32_t lanes = 0;
    for (const Thread thread : stuck) {
      if (thread / kWarpSize == caller / kWarpSize && calls_[thread].pairsWith(calls_[caller]))
        lanes |= bitOf(thread);
    }
    const std::uint32_t absent = missing(caller, lanes);
    Step other{.thread = laneOf(caller, absent)};
    for (const ThreadGroup& group : state.scheduler.waiting()) {
      if (state.scheduler.lanesOf(group.threads)[caller / kWarpSize] == 0) continue;
      if (!waitsForTeam(group.pc)) return;
      if (llvm::is_contained(group.threads, other.thread)) other.pc = group.pc;
    }
    report(isAligned(instrOf(caller)) ? MaskFault::Kind::PartialWarp : MaskFault::Kind::NeverCome, caller,
           absent, other);
  }

  /// Reports a fault, unless an abandoned wait or a barrier fault has put the lanes out of step.
  void report(MaskFault::Kind kind, Thread caller, std::uint32_t lanes, Step other = {}) const {
    if (hasGivenUp_ || !state.run.onTrack) return;
    const CollectiveCall& call = calls_[caller];
    state.emit(&Observer::onMaskFault,
               MaskFault{kind, {call.pc, caller}, other, call.mask, lanes, call.taint});
  }

  std::vector<CollectiveCall> calls_;  ///< Each thread's latest call.
  bool hasGivenUp_ = false;
};

}  // namespace

std::unique_ptr<SyncMechanism> makeWarpBarrier(State& state) { return std::make_unique<WarpBarrier>(state); }

}  // namespace smemlint::exec
