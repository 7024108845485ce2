#include "mechanism.h"

namespace smemlint::exec {
namespace {

using Kind = ir::BarrierFault::Kind;

/// bar.sync and bar.arrive with an id and a thread count. Each barrier is an agent in the vector clocks, and
/// ticks when a round ends.
class NamedBarriers final : public SyncMechanism {
 public:
  explicit NamedBarriers(State& state) : SyncMechanism(state), votes_(state.layout.count()) {}

  void arrive(const Instr& instr) override {
    if (instr.op == Op::NamedVotes) {
      for (const Thread thread : state.running()) state.registers.scratch[thread] = votes_[thread];
      return state.registers.assignScratch(instr.result, votesTaint_);
    }
    std::map<BarrierId, Threads> arrivals;
    for (const Thread thread : state.running()) arrivals[keyOf(instr, thread)].push_back(thread);
    if (state.operand(instr, 2)[0] != 0) state.scheduler.parkAll();
    for (const auto& [key, threads] : arrivals) join(instr, key, threads);
  }

  /// Reports a __syncthreads(), which is barrier 0 with no count, that may join a round with a count.
  void beforeBlockBarrier() override {
    for (const auto& [key, barrier] : barriers_) {
      const bool isOpen = barrier.round.arrived != 0;
      const BarrierRound& round = isOpen ? barrier.round : barrier.last;
      if (key.id != 0 || round.stated == 0 || (!isOpen && barrier.endEpoch != state.order.epoch())) continue;
      const Threads& threads = state.running();
      const auto early = llvm::find_if(threads, [&](Thread thread) {
        return state.blockOf(thread) == key.block && (isOpen || !state.order.ordered(barrier.ended, thread));
      });
      if (early != threads.end()) meetsBlockBarrier(round, {state.pc(), *early});
    }
  }

  /// A barrier does not wait for threads that have left, and counts a part of a warp as the whole.
  bool abandon() override {
    const ThreadLayout& layout = state.layout;
    std::vector<std::int64_t> absent(layout.blocks, llvm::alignTo(layout.blockSize, kWarpSize));
    for (const Thread thread : state.scheduler.liveThreads()) --absent[layout.blockOf(thread)];
    // Barrier 0 also counts the threads at a __syncthreads().
    const bool atBlockBarrier = llvm::any_of(state.scheduler.waiting(), [&](const ThreadGroup& group) {
      return state.opAt(group.pc) == Op::Barrier;
    });
    const Threads released = resume(Op::NamedBarrier, [&](const Instr& instr, Thread thread) {
      const BarrierId key = keyOf(instr, thread);
      const BarrierRound& round = barriers_[key].round;
      if ((key.id != 0 || !atBlockBarrier) &&
          std::max(round.arrived + absent[key.block], std::ssize(round.warps) * kWarpSize) < round.count)
        return false;
      state.noteCutoff(CutoffReason::AbandonedWait, state.plan.pcOf(instr));
      return true;
    });
    if (released.empty()) return false;
    barriers_.clear();
    state.loseTrack();
    return true;
  }

  [[nodiscard]] std::optional<SyncFault> explain(const ThreadGroup& group) const override {
    const Instr& instr = state.plan.code[group.pc];
    if (instr.op != Op::NamedBarrier) return std::nullopt;
    const BarrierId key = keyOf(instr, group.threads.front());
    const auto found = barriers_.find(key);
    if (found == barriers_.end()) return std::nullopt;
    const BarrierRound& round = found->second.round;
    const auto other =
        llvm::find_if(group.threads, [&](Thread thread) { return keyOf(instr, thread).id != key.id; });
    return SyncFault{.what = {Kind::MissingThreads, key.id, round.count, round.arrived},
                     .first = {group.pc, group.threads.front()},
                     .second = other != group.threads.end() ? Step{group.pc, *other} : Step{},
                     .taint = state.taintOf(instr)};
  }

 private:
  struct BarrierId {
    std::int64_t id;
    unsigned block;
    std::optional<unsigned> warp;  ///< Set if one warp alone fills the count.

    auto operator<=>(const BarrierId&) const = default;
  };

  struct BarrierRound {
    Step opener;
    std::int64_t count = 0;
    /// The thread count operand, or 0 if omitted, which the GPU tells apart from the block size.
    std::int64_t stated = 0;
    Taint taint = 0;
    bool isVote = false;
    std::int64_t arrived = 0;
    std::int64_t votes = 0;
    std::set<unsigned> warps;
    HappensBefore::Clock clock;
  };

  struct Barrier {
    BarrierRound round;
    BarrierRound last;
    HappensBefore::Moment ended;
    std::uint32_t endEpoch = 0;
  };

  static bool isVote(const Instr& instr) { return instr.args.size() > 3; }

  [[nodiscard]] BarrierId keyOf(const Instr& instr, Thread thread) const {
    const bool oneWarp = state.operand(instr, 1)[thread] <= kWarpSize;
    return {state.operand(instr, 0)[thread], state.blockOf(thread),
            oneWarp ? std::optional(thread / kWarpSize) : std::nullopt};
  }

  [[nodiscard]] std::int64_t statedCount(const Instr& instr, Thread thread) const {
    return instr.as<ir::NamedBarrierKind>() == ir::NamedBarrierKind::WholeBlock
               ? 0
               : state.operand(instr, 1)[thread];
  }

  void meetsBlockBarrier(const BarrierRound& round, Step other) {
    state.noteFault({.what = {Kind::MixedRounds, 0, 0, round.stated},
                     .first = round.opener,
                     .second = other,
                     .taint = round.taint});
  }

  void checkBlockBarrier(const BarrierId& key, const BarrierRound& round) {
    if (key.id != 0 || round.stated == 0) return;
    for (const ThreadGroup& group : state.scheduler.waiting()) {
      if (state.opAt(group.pc) != Op::Barrier) continue;
      const auto waiter =
          llvm::find_if(group.threads, [&](Thread thread) { return state.blockOf(thread) == key.block; });
      if (waiter != group.threads.end()) meetsBlockBarrier(round, {group.pc, *waiter});
    }
  }

  void checkOperands(const Instr& instr, const BarrierId& key, Thread thread) {
    constexpr std::int64_t kIds = 16;
    const auto kind = instr.as<ir::NamedBarrierKind>();
    const std::int64_t count = state.operand(instr, 1)[thread];
    if (kind == ir::NamedBarrierKind::OfTile ||
        (0 <= key.id && key.id < kIds &&
         (kind == ir::NamedBarrierKind::WholeBlock || count % kWarpSize == 0)))
      return;
    state.noteFault({.what = {Kind::BadOperand, key.id, count},
                     .first = {state.pc(), thread},
                     .taint = state.taintOf(instr)});
  }

  /// Reports an arrival that is not ordered after the barrier's previous completion, and so could count for
  /// it.
  void checkRound(const Instr& instr, const BarrierId& key, const Barrier& barrier, const Threads& threads) {
    const std::int64_t count = statedCount(instr, threads.front());
    const auto mixes = [&](Thread thread, const BarrierRound& other, Kind kind = Kind::MixedRounds) {
      state.noteFault({.what = {kind, key.id, other.stated, count},
                       .first = {state.pc(), thread},
                       .second = other.opener,
                       .taint = state.taintOf(instr)});
    };
    if (count != barrier.round.stated || barrier.round.arrived > barrier.round.count)
      mixes(threads.back(), barrier.round);
    if (isVote(instr) != barrier.round.isVote) mixes(threads.back(), barrier.round, Kind::MixedVotes);
    // Warps that each fill a round by themselves may take turns in any order, but not with a larger round.
    for (const auto& [otherKey, other] : llvm::make_range(barriers_.lower_bound({key.id, key.block}),
                                                          barriers_.lower_bound({key.id, key.block + 1}))) {
      if (key.warp && otherKey.warp) continue;
      if (otherKey != key && other.round.arrived != 0) mixes(threads.front(), other.round);
      const auto early =
          llvm::find_if(threads, [&](Thread thread) { return !state.order.ordered(other.ended, thread); });
      if (other.endEpoch == state.order.epoch() && early != threads.end()) mixes(*early, other.last);
    }
  }

  void join(const Instr& instr, const BarrierId& key, const Threads& threads) {
    Barrier& barrier = barriers_[key];
    BarrierRound& round = barrier.round;
    if (round.arrived == 0)
      round = {{state.pc(), threads.front()},
               state.operand(instr, 1)[threads.front()],
               statedCount(instr, threads.front()),
               state.taintOf(instr),
               isVote(instr)};
    state.order.release(threads, round.clock);
    round.arrived += std::ssize(threads);
    for (const Thread thread : threads) round.warps.insert(thread / kWarpSize);
    round.votes +=
        llvm::count_if(threads, [&](Thread thread) { return state.operand(instr, 3)[thread] != 0; });
    if (isVote(instr)) votesTaint_ |= state.taintOf(instr) | state.controlTaint();
    checkOperands(instr, key, threads.front());
    checkRound(instr, key, barrier, threads);
    checkBlockBarrier(key, round);
    if (round.arrived < round.count) return;

    barrier.ended = state.order.tick(barrier.endEpoch == 0 ? state.order.newAgent() : barrier.ended.agent);
    barrier.endEpoch = state.order.epoch();
    HappensBefore::join(round.clock, barrier.ended);
    const auto waitsHere = [&](const Instr& other, Thread thread) { return keyOf(other, thread) == key; };
    const Threads waiters = resume(Op::NamedBarrier, waitsHere);
    if (waiters.empty())
      state.noteFault({.what = {Kind::NobodyWaits, key.id, round.count},
                       .first = {state.pc(), threads.back()},
                       .taint = state.taintOf(instr)});
    state.order.acquire(waiters, round.clock);
    for (const Thread thread : waiters) votes_[thread] = round.votes;
    barrier.last = std::exchange(round, {});
  }

  std::map<BarrierId, Barrier> barriers_;
  std::vector<std::int64_t> votes_;  ///< The vote count of each thread's last round.
  Taint votesTaint_ = 0;
};

}  // namespace

std::unique_ptr<SyncMechanism> makeNamedBarriers(State& state) {
  return std::make_unique<NamedBarriers>(state);
}

}  // namespace smemlint::exec
