#include "mechanism.h"

namespace smemlint::exec {
namespace {

/// wgmma.commit_group and wait_group. The first thread of each warp starts its operations, and the wait of
/// any thread ends those of the whole warpgroup.
class MatrixGroups final : public SyncMechanism {
 public:
  explicit MatrixGroups(State& state) : SyncMechanism(state), committed_(state.layout.count()) {}

  void arrive(const Instr& instr) override {
    Scheduler& scheduler = state.scheduler;
    if (instr.op == Op::MatrixWait) {
      scheduler.park([&](Thread thread) { return !isCommitted(instr, thread); });
      return retire(scheduler.running, instr);
    }
    for (const Thread thread : scheduler.running) {
      ++committed_[thread];
      if (thread % kWarpSize == 0) AsyncOps::close(pendingOf(thread), committed_[thread]);
    }
  }

  bool wake() override {
    const auto passes = [&](const Instr& instr, Thread thread) {
      return isCommitted(instr, thread) && (retire(thread, instr), true);
    };
    return !resume(Op::MatrixWait, passes).empty();
  }

 private:
  AsyncOps::Queue& pendingOf(Thread starter) { return state.operations.of(ir::AsyncKind::Wgmma, starter); }

  [[nodiscard]] auto startersOf(Thread leader) const {
    llvm::SmallVector<Thread, kWarpgroupSize / kWarpSize> starters;
    for (std::size_t thread = leader;
         thread < std::min<std::size_t>(leader + kWarpgroupSize, committed_.size()); thread += kWarpSize)
      starters.push_back(thread);
    return starters;
  }

  /// The last group that a thread's wait covers.
  [[nodiscard]] std::int64_t awaited(const Instr& wait, Thread thread) const {
    return committed_[thread] - state.operand(wait, 0)[thread];
  }

  [[nodiscard]] bool isCommitted(const Instr& wait, Thread thread) const {
    return llvm::all_of(startersOf(leaderOf(thread)), [&](Thread starter) {
      return awaited(wait, thread) <= committed_[starter] || !state.scheduler.isLive(starter);
    });
  }

  void retire(ThreadSpan threads, const Instr& wait) {
    while (!threads.empty()) {
      const Thread leader = leaderOf(threads.front());
      const std::int64_t group = awaited(wait, threads.front());
      const auto alike = threads.take_while(
          [&](Thread thread) { return leaderOf(thread) == leader && awaited(wait, thread) == group; });
      threads = threads.drop_front(alike.size());
      if (group <= 0) continue;
      if (llvm::any_of(startersOf(leader), [&](Thread starter) { return committed_[starter] < group; }))
        state.noteDependence(ScheduleDependence::Undefined, state.plan.pcOf(wait));
      std::vector<HappensBefore::Moment>& ends = ends_[leader];
      const Thread agent = ends.empty() ? state.order.newAgent() : ends.front().agent;
      while (std::ssize(ends) < group) {
        ends.push_back(state.order.tick(agent));
        for (const Thread starter : startersOf(leader))
          state.complete(pendingOf(starter), std::ssize(ends), ends.back());
      }
      state.order.acquire(alike, HappensBefore::clockOf(ends[group - 1]));
    }
  }

  std::vector<std::int64_t> committed_;
  std::map<Thread, std::vector<HappensBefore::Moment>>
      ends_;  ///< When each commit group ended, by warpgroup leader.
};

}  // namespace

std::unique_ptr<SyncMechanism> makeMatrixGroups(State& state) {
  return std::make_unique<MatrixGroups>(state);
}

}  // namespace smemlint::exec
