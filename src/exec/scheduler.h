#pragma once

#include <llvm/ADT/STLExtras.h>

#include "smemlint/exec/events.h"
#include "smemlint/ir/architecture.h"

namespace smemlint::exec {

using ir::Instr;
using ir::Op;

/// One bit for each lane, by warp.
using LaneSets = llvm::SmallVector<std::uint32_t, 32>;

/// Schedules groups of threads that are at the same instruction. The group with the lowest pc runs first, so
/// groups reconverge after a branch.
class Scheduler {
 public:
  using Test = llvm::function_ref<bool(Thread)>;

  Scheduler(const ThreadLayout& layout, std::uint64_t& work);

  /// Whether the running group has threads, and no other is behind it.
  [[nodiscard]] bool keepsTurn() const {
    return !running.empty() && (ready_.empty() || pc < ready_.back().pc);
  }
  /// Gives the turn to the group that is furthest behind. Returns false if all threads wait or have left.
  bool nextTurn();
  /// True if the running group has all live threads.
  [[nodiscard]] bool isAlone() const { return ready_.empty() && waiting_.empty(); }
  /// True if the running group consists of whole aligned runs of `team` threads, such as warps.
  [[nodiscard]] bool runsWhole(std::size_t team) const;
  /// True if another group's pc is in [first, last].
  [[nodiscard]] bool othersWithin(Pc first, Pc last) const;

  void makeReady(ThreadGroup group);
  /// The running threads leave the kernel; at its end, `exit` is kNoPc.
  void retire(Pc exit);
  /// Blocks the running threads that satisfy `waits`.
  void park(Test waits);
  void parkAll();
  /// Unblocks and returns the threads whose pc satisfies `at` and that satisfy `passes`.
  Threads resume(llvm::function_ref<bool(Pc)> at, llvm::function_ref<bool(Pc, Thread)> passes);
  /// Unblocks all groups of a block, calling `finish` with each as the running group.
  void resumeBlock(unsigned block, llvm::function_ref<void()> finish);

  [[nodiscard]] llvm::ArrayRef<ThreadGroup> ready() const { return ready_; }
  [[nodiscard]] llvm::ArrayRef<ThreadGroup> waiting() const { return waiting_; }
  [[nodiscard]] const LaneSets& liveLanes() const { return liveLanes_; }
  [[nodiscard]] LaneSets lanesOf(ThreadSpan threads) const;
  [[nodiscard]] bool isLive(Thread thread) const {
    return (liveLanes_[thread / kWarpSize] >> thread % kWarpSize & 1) != 0;
  }
  [[nodiscard]] Threads liveThreads() const;
  std::vector<ThreadExit> takeDepartures(unsigned block) { return std::exchange(departures_[block], {}); }

  Pc pc = 0;
  Threads running;  ///< The running group's threads, in ascending order.

 private:
  const ThreadLayout& layout_;
  std::uint64_t& work_;
  std::vector<ThreadGroup> ready_;  ///< Sorted by descending pc.
  std::vector<ThreadGroup> waiting_;
  std::vector<std::vector<ThreadExit>> departures_;  ///< Indexed by block.
  LaneSets liveLanes_;
};

template <typename Test>
Threads extract(Threads& threads, Test test) {
  Threads taken;
  std::erase_if(threads, [&](Thread thread) { return test(thread) && (taken.push_back(thread), true); });
  return taken;
}

/// Removes and returns the leading threads that share the first thread's warp.
inline ThreadSpan takeWarp(ThreadSpan& threads) {
  const auto warp =
      threads.take_while([&](Thread thread) { return thread / kWarpSize == threads[0] / kWarpSize; });
  threads = threads.drop_front(warp.size());
  return warp;
}

inline Thread leaderOf(Thread thread) { return thread - thread % kWarpgroupSize; }

}  // namespace smemlint::exec
