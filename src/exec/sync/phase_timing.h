#pragma once

#include <vector>

#include "../state.h"

namespace smemlint::exec {

/// What is known of the ends of an mbarrier's phases, and whether another schedule could pair its waits and
/// its bytes with other phases.
class PhaseTiming {
 public:
  PhaseTiming(State& state, Thread agent) : state_(&state), last_{{agent, 0}} {}

  /// The end of the last phase; its time is 0 if there was none.
  [[nodiscard]] Order::Moment ended() const { return last_.moment; }
  [[nodiscard]] bool isEndKnownTo(Thread thread) const { return knows(last_, thread); }

  /// A wait passes. Returns whether it is the first to see the end of the last phase.
  bool noteWait(Step wait);
  /// The phase must not be able to end without this, although it is no arrival.
  void noteExpectation(Step step);
  /// `arrivals` is what the phase's arrivals follow, and `all` adds what its copies do. Returns an
  /// expectation that might have come too late.
  std::optional<Step> endPhase(const Order::Clock& arrivals, const Order::Clock& all);

 private:
  struct End {
    Order::Moment moment;
    std::uint32_t seenIn = 0;  ///< The epoch in which a wait first saw it, or 0.
  };

  /// Something that has to come before the end of the present phase.
  struct Duty {
    Pc pc;
    Order::Moment moment;
    std::uint32_t epoch;
  };

  [[nodiscard]] bool knows(const End& end, Thread thread) const;
  [[nodiscard]] Duty dutyFor(Step step) const;

  State* state_;
  End last_;
  End beforeLast_;
  std::vector<Duty> waits_;
  std::vector<Duty> expectations_;
};

}  // namespace smemlint::exec
