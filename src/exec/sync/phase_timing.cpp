#include "phase_timing.h"

namespace smemlint::exec {

bool PhaseTiming::knows(const End& end, Thread thread) const {
  const Order& order = state_->order;
  return end.moment.time == 0 || order.ordered(end.moment, thread) ||
         (end.seenIn != 0 && end.seenIn < order.epoch());
}

PhaseTiming::Duty PhaseTiming::dutyFor(Step step) const {
  return {step.pc, {step.thread, state_->order.now()}, state_->order.epoch()};
}

/// A parity tells a phase only from its neighbours.
bool PhaseTiming::noteWait(Step wait) {
  if (!knows(beforeLast_, wait.thread))
    state_->noteScheduleDependence(ScheduleDependence::EarlyWait, wait.pc);
  if (state_->options.forProof) waits_.push_back(dutyFor(wait));
  if (last_.seenIn != 0) return false;
  last_.seenIn = state_->order.epoch();
  return true;
}

void PhaseTiming::noteExpectation(Step step) { expectations_.push_back(dutyFor(step)); }

std::optional<Step> PhaseTiming::endPhase(const Order::Clock& arrivals, const Order::Clock& all) {
  const auto findLate = [&](std::vector<Duty> duties, const Order::Clock& end) {
    const auto late = llvm::find_if(duties, [&](const Duty& duty) {
      return duty.epoch == state_->order.epoch() && !Order::covers(end, duty.moment);
    });
    return late != duties.end() ? std::optional(Step{late->pc, late->moment.agent}) : std::nullopt;
  };
  if (const auto wait = findLate(std::exchange(waits_, {}), all))
    state_->noteScheduleDependence(ScheduleDependence::LateWait, wait->pc);
  beforeLast_ = std::exchange(last_, {state_->order.tick(last_.moment.agent)});
  return findLate(std::exchange(expectations_, {}), arrivals);
}

}  // namespace smemlint::exec
