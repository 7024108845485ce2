#pragma once

#include "smemlint/exec/run.h"

namespace smemlint::exec {

/// The happens-before relation. A barrier of all threads begins an epoch, which follows all earlier epochs.
/// Within an epoch, vector clocks give the order. Threads get clocks only when needed, and share equal ones.
class HappensBefore {
 public:
  using Time = std::uint32_t;
  /// A vector clock: the latest known time of each agent.
  using Clock = std::vector<Time>;

  /// A shared snapshot of a thread's vector clock; null if empty.
  using Knowledge = std::shared_ptr<const Clock>;

  /// A time of a thread, or of another agent, such as a barrier or the tensor cores of a warpgroup.
  struct Moment {
    Thread agent = 0;
    Time time = 0;
  };

  explicit HappensBefore(std::size_t threads) : known_(threads), agents_(threads) {}

  /// Agents are numbered after the threads.
  Thread newAgent() { return agents_++; }
  [[nodiscard]] bool isThread(Thread agent) const { return agent < known_.size(); }
  Moment tick(Thread agent) { return {agent, now_++}; }
  static Clock clockOf(Moment moment) {
    Clock clock;
    join(clock, moment);
    return clock;
  }

  [[nodiscard]] Time now() const { return now_; }
  [[nodiscard]] std::uint32_t epoch() const { return epoch_; }
  /// True if `earlier` happens before the thread's next step. Holds only within one epoch.
  [[nodiscard]] bool ordered(Moment earlier, Thread later) const {
    return earlier.agent == later || covers(known_[later], earlier);
  }
  [[nodiscard]] const Knowledge& knowledgeOf(Thread thread) const { return known_[thread]; }
  static bool covers(const Clock& clock, Moment moment) {
    return moment.agent < clock.size() && clock[moment.agent] >= moment.time;
  }
  static bool covers(const Knowledge& knowledge, Moment moment) {
    return knowledge && covers(*knowledge, moment);
  }

  /// Records that the threads run after the events in `executed`, whose writes need not be visible yet.
  void follow(ThreadSpan threads, const Clock& executed) {
    followed_.resize(known_.size());
    const auto shared = std::make_shared<const Clock>(executed);
    for (const Thread thread : threads) followed_[thread] = shared;
  }

  [[nodiscard]] bool hasExecuted(Moment earlier, Thread later) const {
    return ordered(earlier, later) || (!followed_.empty() && covers(followed_[later], earlier));
  }

  /// Adds to `into` all that the threads know to have been executed.
  void addExecuted(ThreadSpan threads, Clock& into) const {
    addKnowledge(threads, known_, into);
    if (!followed_.empty()) addKnowledge(threads, followed_, into);
  }

  /// Joins the threads' clocks and their present time into `into`.
  void release(ThreadSpan threads, Clock& into) {
    into.resize(agents_);
    addKnowledge(threads, known_, into);
    for (const Thread thread : threads) into[thread] = now_;
    ++now_;
  }

  void acquire(ThreadSpan threads, const Clock& from) {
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

  void synchronize(ThreadSpan threads) {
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

  static void join(Clock& into, Moment moment) {
    into.resize(std::max<std::size_t>(into.size(), moment.agent + 1));
    into[moment.agent] = std::max(into[moment.agent], moment.time);
  }

 private:
  static void addKnowledge(ThreadSpan threads, const std::vector<Knowledge>& byThread, Clock& into) {
    const Clock* merged = nullptr;
    for (const Thread thread : threads) {
      if (byThread[thread] && byThread[thread].get() != merged)
        join(into, *(merged = byThread[thread].get()));
    }
  }

  std::vector<Knowledge> known_;
  std::vector<Knowledge> followed_;
  Thread agents_;
  Time now_ = 1;
  std::uint32_t epoch_ = 1;
};

}  // namespace smemlint::exec
