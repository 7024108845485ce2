#include "mechanism.h"

namespace smemlint::exec {
namespace {

using Kind = ir::BarrierFault::Kind;

/// barrier.cluster.arrive and wait. A round ends once all threads that have not left have arrived.
class ClusterBarrier final : public SyncMechanism {
 public:
  explicit ClusterBarrier(State& state)
      : SyncMechanism(state), arrivals_(state.layout.count()), waits_(state.layout.count()) {}

  void arrive(const Instr& instr) override {
    const Threads& threads = state.running();
    if (instr.op == Op::ClusterWait) {
      state.scheduler.park([&](Thread thread) { return !passes(thread); });
      return acquire(threads);
    }
    const auto again =
        llvm::find_if(threads, [&](Thread thread) { return arrivals_[thread] != waits_[thread]; });
    if (again != threads.end()) {
      state.noteFault({.what = {Kind::SecondArrival}, .first = {state.pc(), *again}});
      state.noteCutoff(CutoffReason::AbandonedWait);
    }
    state.fences.send(threads, releases(instr), open_.released,
                      /*toOtherBlock=*/state.layout.blocks > 1);
    state.order.release(threads, open_.executed);
    open_.relaxed |= !releases(instr);
    for (const Thread thread : threads) arrivals_[thread] = ended_.size() + 1;
    for (const Thread thread : threads) waits_[thread] = ended_.size();
  }

  bool wake() override {
    if (missing() != 0 || open_.executed.empty()) return false;
    const bool release = isMeeting();
    state.order.release(exitedThreads(), open_.released);
    ended_.push_back(std::exchange(open_, {}));
    const Threads passed =
        resume(Op::ClusterWait, [&](const Instr&, Thread thread) { return passes(thread); });
    if (release) ended_.back().released = {};
    acquire(passed);
    if (release) state.order.beginEpoch();
    // Free the older round's clocks: no thread can be more than one round behind.
    if (ended_.size() > 1) ended_[ended_.size() - 2] = {};
    return !passed.empty();
  }

  [[nodiscard]] std::optional<SyncFault> explain(const ThreadGroup& group) const override {
    if (state.opAt(group.pc) != Op::ClusterWait) return std::nullopt;
    const std::int64_t live = std::ssize(state.scheduler.liveThreads());
    return SyncFault{.what = {.kind = Kind::MissingPeers, .wanted = live, .given = live - missing()},
                     .first = {group.pc, group.threads.front()}};
  }

 private:
  struct BarrierRound {
    HappensBefore::Clock released;
    HappensBefore::Clock executed;  ///< Like `released`, but includes relaxed arrivals.
    bool relaxed = false;
  };

  [[nodiscard]] bool passes(Thread thread) const { return waits_[thread] < ended_.size(); }

  [[nodiscard]] std::int64_t missing() const {
    return llvm::count_if(state.scheduler.liveThreads(),
                          [&](Thread thread) { return arrivals_[thread] <= ended_.size(); });
  }

  /// The threads that exited without arriving, which count as arrived.
  [[nodiscard]] Threads exitedThreads() const {
    Threads gone;
    for (unsigned block = 0; block < state.layout.blocks; ++block) {
      llvm::copy_if(state.layout.threadsOf(block), std::back_inserter(gone), [&](Thread thread) {
        return !state.scheduler.isLive(thread) && arrivals_[thread] <= ended_.size();
      });
    }
    return gone;
  }

  /// Whether every thread has gone straight from its arrival to its wait, so that no clocks are needed.
  [[nodiscard]] bool isMeeting() const {
    const ir::Code& code = state.plan.code;
    return !open_.relaxed && llvm::all_of(state.scheduler.waiting(), [&](const ThreadGroup& group) {
      return code[group.pc].op == Op::ClusterWait && group.pc != 0 &&
             code[group.pc - 1].op == Op::ClusterArrive;
    });
  }

  void acquire(ThreadSpan threads) {
    if (threads.empty()) return;
    const BarrierRound& round = ended_.back();
    state.order.acquire(threads, round.released);
    state.order.follow(threads, round.executed);
    for (const Thread thread : threads) arrivals_[thread] = waits_[thread] = ended_.size();
  }

  std::vector<std::size_t> arrivals_;  ///< The number of rounds that each thread has arrived in.
  std::vector<std::size_t> waits_;     ///< The number of rounds that each thread has seen end.
  BarrierRound open_;
  std::deque<BarrierRound> ended_;
};

}  // namespace

std::unique_ptr<SyncMechanism> makeClusterBarrier(State& state) {
  return std::make_unique<ClusterBarrier>(state);
}

}  // namespace smemlint::exec
