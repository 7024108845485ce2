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
  /// `arrivals` is all that the phase has to follow.
  void endPhase(const Order::Clock& arrivals);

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
    Chance otherwise;
  };

  [[nodiscard]] bool knows(const End& end, Thread thread) const;
  void addDuty(Step step, Chance otherwise);

  State* state_;
  End last_;
  End beforeLast_;
  std::vector<Duty> duties_;
};

}  // namespace smemlint::exec
