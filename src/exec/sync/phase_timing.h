#pragma once

#include "../state.h"

namespace smemlint::exec {

/// Tracks when an mbarrier's phases end, to detect waits and bytes that another schedule could pair with
/// another phase.
class MbarrierPhaseChecker {
 public:
  MbarrierPhaseChecker(State& state, Thread agent) : state_(&state), last_{{agent, 0}} {}

  /// The end of the last phase; its time is 0 if there was none.
  [[nodiscard]] HappensBefore::Moment ended() const { return last_.moment; }
  [[nodiscard]] bool isEndKnownTo(Thread thread) const { return knows(last_, thread); }

  /// Records a wait that passes. Returns true if it is the first to see the last phase end.
  bool noteWait(Step wait) {
    // A wait tests only parity, so its thread must know that the phase before has ended.
    if (!knows(beforeLast_, wait.thread)) state_->noteDependence(ScheduleDependence::EarlyWait, wait.pc);
    if (state_->options.forProof) waits_.push_back(timed(wait));
    if (last_.seenIn != 0) return false;
    last_.seenIn = state_->order.epoch();
    return true;
  }

  /// Records an expect_tx or a similar step, which must happen before the phase ends.
  void noteExpectation(Step step) { expectations_.push_back(timed(step)); }

  /// Ends the phase, and returns an expect_tx that is not ordered before that end. `arrivals` is the
  /// arrivals' vector clock; `all` adds the copies.
  std::optional<Step> endPhase(const HappensBefore::Clock& arrivals, const HappensBefore::Clock& all) {
    const auto findLate = [&](std::vector<TimedStep> steps, const HappensBefore::Clock& end) {
      const auto late = llvm::find_if(steps, [&](const TimedStep& step) {
        return step.epoch == state_->order.epoch() && !HappensBefore::covers(end, step.moment);
      });
      return late != steps.end() ? std::optional(Step{late->pc, late->moment.agent}) : std::nullopt;
    };
    if (const auto wait = findLate(std::exchange(waits_, {}), all))
      state_->noteDependence(ScheduleDependence::LateWait, wait->pc);
    beforeLast_ = std::exchange(last_, {state_->order.tick(last_.moment.agent)});
    return findLate(std::exchange(expectations_, {}), arrivals);
  }

 private:
  struct PhaseEnd {
    HappensBefore::Moment moment;
    std::uint32_t seenIn = 0;  ///< The epoch in which a wait first saw this end, or 0.
  };

  /// A step that must happen before the current phase ends.
  struct TimedStep {
    Pc pc;
    HappensBefore::Moment moment;
    std::uint32_t epoch;
  };

  [[nodiscard]] bool knows(const PhaseEnd& end, Thread thread) const {
    const HappensBefore& order = state_->order;
    return end.moment.time == 0 || order.ordered(end.moment, thread) ||
           (end.seenIn != 0 && end.seenIn < order.epoch());
  }
  [[nodiscard]] TimedStep timed(Step step) const {
    return {step.pc, {step.thread, state_->order.now()}, state_->order.epoch()};
  }

  State* state_;
  PhaseEnd last_;
  PhaseEnd beforeLast_;
  std::vector<TimedStep> waits_;
  std::vector<TimedStep> expectations_;
};

}  // namespace smemlint::exec
