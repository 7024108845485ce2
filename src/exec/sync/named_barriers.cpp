#include "mechanism.h"
#include "smemlint/ir/architecture.h"

namespace smemlint::exec {
namespace {

using ir::Op;
using Kind = ir::BarrierFault::Kind;

/// bar.sync and bar.arrive with a number and a count of threads. Each barrier is an agent, whose moments are
/// the ends of its rounds.
class NamedBarriers final : public Mechanism {
 public:
  explicit NamedBarriers(State& state) : Mechanism(state), votes_(state.threadLayout.count()) {}

  void arrive(const ir::Instr& instr) override {
    if (instr.op == Op::NamedVotes) {
      for (const Thread thread : state.scheduler.running) state.registers.scratch[thread] = votes_[thread];
      return state.registers.assignScratch(instr.result, votesTaint_);
    }
    std::map<Key, Threads> arrivals;
    for (const Thread thread : state.scheduler.running) arrivals[keyOf(instr, thread)].push_back(thread);
    if (state.registers.operand(instr, 2)[0] != 0) state.scheduler.parkAll();
    for (const auto& [key, threads] : arrivals) join(instr, key, threads);
  }

  /// __syncthreads() is barrier 0 with no count, so it must not fall into a round that has one.
  void beforeBlockBarrier() override {
    for (const auto& [key, barrier] : barriers_) {
      const bool isOpen = barrier.round.arrived != 0;
      const Round& round = isOpen ? barrier.round : barrier.last;
      if (key.id != 0 || round.stated == 0 || (!isOpen && barrier.endEpoch != state.order.epoch())) continue;
      const Threads& threads = state.scheduler.running;
      const auto early = llvm::find_if(threads, [&](Thread thread) {
        return state.threadLayout.blockOf(thread) == key.block &&
               (isOpen || !state.order.ordered(barrier.ended, thread));
      });
      if (early != threads.end()) meetsBlockBarrier(round, {state.scheduler.pc, *early});
    }
  }

  /// A barrier does not wait for threads that have left, and counts a part of a warp as the whole.
  bool abandon() override {
    const ThreadLayout& threadLayout = state.threadLayout;
    std::vector<std::int64_t> absent(threadLayout.blocks, llvm::alignTo(threadLayout.blockSize, kWarpSize));
    for (const Thread thread : state.scheduler.liveThreads()) --absent[threadLayout.blockOf(thread)];
    // Number 0 also counts those at a __syncthreads().
    const bool atBlockBarrier = llvm::any_of(state.scheduler.waiting(), [&](const Group& group) {
      return state.plan.code[group.pc].op == Op::Barrier;
    });
    const Threads released = resume(Op::NamedBarrier, [&](const ir::Instr& instr, Thread thread) {
      const Key key = keyOf(instr, thread);
      const Round& round = barriers_[key].round;
      if ((key.id != 0 || !atBlockBarrier) &&
          std::max(round.arrived + absent[key.block], std::ssize(round.warps) * kWarpSize) < round.count)
        return false;
      state.noteCutoff(Cutoff::AbandonedWait, state.plan.pcOf(instr));
      return true;
    });
    if (released.empty()) return false;
    barriers_.clear();
    state.loseTrack();
    return true;
  }

  [[nodiscard]] std::optional<Fault> explain(const Group& group) const override {
    const ir::Instr& instr = state.plan.code[group.pc];
    if (instr.op != Op::NamedBarrier) return std::nullopt;
    const Key key = keyOf(instr, group.threads.front());
    const auto found = barriers_.find(key);
    if (found == barriers_.end()) return std::nullopt;
    const Round& round = found->second.round;
    const auto other =
        llvm::find_if(group.threads, [&](Thread thread) { return keyOf(instr, thread).id != key.id; });
    return Fault{.what = {Kind::MissingThreads, key.id, round.count, round.arrived},
                 .first = {group.pc, group.threads.front()},
                 .second = other != group.threads.end() ? Step{group.pc, *other} : Step{},
                 .taint = state.registers.taintOf(instr)};
  }

 private:
  struct Key {
    std::int64_t id;
    unsigned block;
    std::optional<unsigned> warp;  ///< For a count that one warp fills by itself.

    auto operator<=>(const Key&) const = default;
  };

  struct Round {
    Step opener;
    std::int64_t count = 0;
    /// The count in the source, or 0. To the GPU, none is unlike that of the block.
    std::int64_t stated = 0;
    Taint taint = 0;
    bool isVote = false;
    std::int64_t arrived = 0;
    std::int64_t votes = 0;
    std::set<unsigned> warps;
    Order::Clock clock;
  };

  struct Barrier {
    Round round;
    Round last;
    Order::Moment ended;
    std::uint32_t endEpoch = 0;
  };

  static bool isVote(const ir::Instr& instr) { return instr.args.size() > 3; }

  [[nodiscard]] Key keyOf(const ir::Instr& instr, Thread thread) const {
    const bool oneWarp = state.registers.operand(instr, 1)[thread] <= kWarpSize;
    return {state.registers.operand(instr, 0)[thread], state.threadLayout.blockOf(thread),
            oneWarp ? std::optional(thread / kWarpSize) : std::nullopt};
  }

  [[nodiscard]] std::int64_t statedCount(const ir::Instr& instr, Thread thread) const {
    return instr.as<ir::NamedBarrierKind>() == ir::NamedBarrierKind::WholeBlock
               ? 0
               : state.registers.operand(instr, 1)[thread];
  }

  void meetsBlockBarrier(const Round& round, Step other) {
    state.noteFault({.what = {Kind::MixedRounds, 0, 0, round.stated},
                     .first = round.opener,
                     .second = other,
                     .taint = round.taint});
  }

  void checkBlockBarrier(const Key& key, const Round& round) {
    if (key.id != 0 || round.stated == 0) return;
    for (const Group& group : state.scheduler.waiting()) {
      if (state.plan.code[group.pc].op != Op::Barrier) continue;
      const auto waiter = llvm::find_if(
          group.threads, [&](Thread thread) { return state.threadLayout.blockOf(thread) == key.block; });
      if (waiter != group.threads.end()) meetsBlockBarrier(round, {group.pc, *waiter});
    }
  }

  void checkOperands(const ir::Instr& instr, const Key& key, Thread thread) {
    constexpr std::int64_t kIds = 16;
    const auto kind = instr.as<ir::NamedBarrierKind>();
    const std::int64_t count = state.registers.operand(instr, 1)[thread];
    if (kind == ir::NamedBarrierKind::OfTile ||
        (0 <= key.id && key.id < kIds &&
         (kind == ir::NamedBarrierKind::WholeBlock || count % kWarpSize == 0)))
      return;
    state.noteFault({.what = {Kind::BadOperand, key.id, count},
                     .first = {state.scheduler.pc, thread},
                     .taint = state.registers.taintOf(instr)});
  }

  /// Who meets whom must not depend on timing, so each arrival has to follow the end of the round before.
  void checkRound(const ir::Instr& instr, const Key& key, const Barrier& barrier, const Threads& threads) {
    const std::int64_t count = statedCount(instr, threads.front());
    const auto mixes = [&](Thread thread, const Round& other, Kind kind = Kind::MixedRounds) {
      state.noteFault({.what = {kind, key.id, other.stated, count},
                       .first = {state.scheduler.pc, thread},
                       .second = other.opener,
                       .taint = state.registers.taintOf(instr)});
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

  void join(const ir::Instr& instr, const Key& key, const Threads& threads) {
    Barrier& barrier = barriers_[key];
    Round& round = barrier.round;
    if (round.arrived == 0)
      round = {{state.scheduler.pc, threads.front()},
               state.registers.operand(instr, 1)[threads.front()],
               statedCount(instr, threads.front()),
               state.registers.taintOf(instr),
               isVote(instr)};
    state.order.release(threads, round.clock);
    round.arrived += std::ssize(threads);
    for (const Thread thread : threads) round.warps.insert(thread / kWarpSize);
    round.votes += llvm::count_if(
        threads, [&](Thread thread) { return state.registers.operand(instr, 3)[thread] != 0; });
    if (isVote(instr)) votesTaint_ |= state.registers.taintOf(instr) | state.controlTaint();
    checkOperands(instr, key, threads.front());
    checkRound(instr, key, barrier, threads);
    checkBlockBarrier(key, round);
    if (round.arrived < round.count) return;

    barrier.ended = state.order.tick(barrier.endEpoch == 0 ? state.order.newAgent() : barrier.ended.agent);
    barrier.endEpoch = state.order.epoch();
    Order::join(round.clock, barrier.ended);
    const auto waitsHere = [&](const ir::Instr& other, Thread thread) { return keyOf(other, thread) == key; };
    const Threads waiters = resume(Op::NamedBarrier, waitsHere);
    if (waiters.empty())
      state.noteFault({.what = {Kind::NobodyWaits, key.id, round.count},
                       .first = {state.scheduler.pc, threads.back()},
                       .taint = state.registers.taintOf(instr)});
    state.order.acquire(waiters, round.clock);
    for (const Thread thread : waiters) votes_[thread] = round.votes;
    barrier.last = std::exchange(round, {});
  }

  std::map<Key, Barrier> barriers_;
  std::vector<std::int64_t> votes_;  ///< By thread, in its last round.
  Taint votesTaint_ = 0;
};

}  // namespace

std::unique_ptr<Mechanism> makeNamedBarriers(State& state) { return std::make_unique<NamedBarriers>(state); }

}  // namespace smemlint::exec
