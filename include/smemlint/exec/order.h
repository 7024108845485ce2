#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <memory>

#include "smemlint/exec/run.h"

namespace smemlint::exec {

/// The one model of what happens before what. All of an earlier epoch does; a block barrier begins a new one.
/// Within an epoch, the ways to synchronise pass vector clocks. Threads that have synchronised share one
/// clock, and those that have not have none, so block barriers alone cost nothing.
class Order {
 public:
  using Time = std::uint32_t;
  /// For each thread, the latest of its times that is known to be past.
  using Clock = std::vector<Time>;

  /// What a thread knows at some time.
  using Knowledge = std::shared_ptr<const Clock>;

  /// A time of a thread, or of another agent, such as a barrier or the tensor cores of a warpgroup.
  struct Moment {
    Thread agent = 0;
    Time time = 0;
  };

  explicit Order(std::size_t threads) : known_(threads), agents_(threads) {}

  /// Agents are numbered after the threads.
  Thread newAgent() { return agents_++; }
  [[nodiscard]] bool isThread(Thread agent) const { return agent < known_.size(); }
  Moment tick(Thread agent) { return {agent, now_++}; }
  static Clock clockOf(Moment moment) {
    Clock clock(moment.agent + 1);
    clock.back() = moment.time;
    return clock;
  }

  [[nodiscard]] Time now() const { return now_; }
  [[nodiscard]] std::uint32_t epoch() const { return epoch_; }
  /// For two accesses of the present epoch.
  [[nodiscard]] bool ordered(Moment earlier, Thread later) const {
    return earlier.agent == later || covers(known_[later], earlier);
  }
  [[nodiscard]] const Knowledge& knowledgeOf(Thread thread) const { return known_[thread]; }
  static bool covers(const Knowledge& knowledge, Moment moment) {
    return knowledge && moment.agent < knowledge->size() && (*knowledge)[moment.agent] >= moment.time;
  }

  /// Adds to `into` all that the threads have done and seen.
  void release(llvm::ArrayRef<Thread> threads, Clock& into) {
    into.resize(agents_);
    const Clock* merged = nullptr;
    for (const Thread thread : threads) {
      if (known_[thread] && known_[thread].get() != merged) join(into, *(merged = known_[thread].get()));
    }
    for (const Thread thread : threads) into[thread] = now_;
    ++now_;
  }

  void acquire(llvm::ArrayRef<Thread> threads, const Clock& from) {
    std::shared_ptr<const Clock> before;
    std::shared_ptr<Clock> after;
    for (const Thread thread : threads) {
      if (!after || known_[thread] != before) {
        before = known_[thread];
        after = std::make_shared<Clock>(from);
        if (before) join(*after, *before);
      }
      known_[thread] = after;
    }
  }

  void synchronize(llvm::ArrayRef<Thread> threads) {
    const auto joined = std::make_shared<Clock>();
    release(threads, *joined);
    for (const Thread thread : threads) known_[thread] = joined;
  }

  void beginEpoch() {
    ++epoch_;
    std::ranges::fill(known_, nullptr);
    ++now_;
  }

  static void join(Clock& into, const Clock& from) {
    into.resize(std::max(into.size(), from.size()));
    for (std::size_t i = 0; i < from.size(); ++i) into[i] = std::max(into[i], from[i]);
  }

 private:
  std::vector<Knowledge> known_;
  Thread agents_;
  Time now_ = 1;
  std::uint32_t epoch_ = 1;
};

}  // namespace smemlint::exec
