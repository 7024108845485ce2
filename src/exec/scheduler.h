#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "smemlint/exec/events.h"
#include "smemlint/ir/architecture.h"

namespace smemlint::exec {

/// One bit for each lane, by warp.
using LaneSets = llvm::SmallVector<std::uint32_t, 32>;

/// Where each thread stands. Threads at the same instruction form a group and move as one. The group that is
/// furthest behind always goes first, so groups meet again where their branch ends.
class Scheduler {
 public:
  using Test = llvm::function_ref<bool(Thread)>;

  /// `work` is the run's count of steps.
  Scheduler(const ThreadLayout& threadLayout, std::uint64_t& work);

  /// Whether the running group has threads, and no other is behind it.
  [[nodiscard]] bool keepsTurn() const {
    return !running.empty() && (ready_.empty() || pc < ready_.back().pc);
  }
  /// Gives the turn to the group that is furthest behind. Returns false if all threads wait or have left.
  bool nextTurn();
  /// Whether all threads that have not left are in the running group.
  [[nodiscard]] bool isAlone() const { return ready_.empty() && waiting_.empty(); }
  /// Whether the running group is made of whole teams of that many threads, such as warps.
  [[nodiscard]] bool runsWhole(std::size_t team) const;
  /// Whether another group stands in a stretch of code, both ends included.
  [[nodiscard]] bool othersWithin(Pc first, Pc last) const;

  void makeReady(Group group);
  /// The running threads leave the kernel; at its end, `exit` is kNoPc.
  void retire(Pc exit);
  /// The running threads for which the test holds wait at their instruction.
  void park(Test waits);
  void parkAll();
  /// Lets the threads go on that pass the test, of those that wait at such an instruction, and returns them.
  Threads resume(llvm::function_ref<bool(Pc)> at, llvm::function_ref<bool(Pc, Thread)> passes);
  /// Lets all waiting groups of a block go on, after `finish` has been called with each as the running one.
  void resumeBlock(unsigned block, llvm::function_ref<void()> finish);

  [[nodiscard]] llvm::ArrayRef<Group> ready() const { return ready_; }
  [[nodiscard]] llvm::ArrayRef<Group> waiting() const { return waiting_; }
  [[nodiscard]] const LaneSets& liveLanes() const { return liveLanes_; }
  [[nodiscard]] LaneSets lanesOf(llvm::ArrayRef<Thread> threads) const;
  [[nodiscard]] bool isLive(Thread thread) const {
    return (liveLanes_[thread / kWarpSize] >> thread % kWarpSize & 1) != 0;
  }
  [[nodiscard]] Threads liveThreads() const;
  std::vector<Departure> takeDepartures(unsigned block) { return std::exchange(departures_[block], {}); }

  Pc pc = 0;
  Threads running;  ///< In ascending order, as in every group.

 private:
  const ThreadLayout& threadLayout_;
  std::uint64_t& work_;
  std::vector<Group> ready_;  ///< The lowest position comes last.
  std::vector<Group> waiting_;
  std::vector<std::vector<Departure>> departures_;  ///< By block.
  LaneSets liveLanes_;
};

/// Removes the threads that pass the test, and returns them.
template <typename Test>
Threads extract(Threads& threads, Test test) {
  Threads taken;
  std::erase_if(threads, [&](Thread thread) { return test(thread) && (taken.push_back(thread), true); });
  return taken;
}

}  // namespace smemlint::exec
