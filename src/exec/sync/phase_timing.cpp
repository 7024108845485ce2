#include "phase_timing.h"

namespace smemlint::exec {

bool PhaseTiming::knows(const End& end, Thread thread) const {
  const Order& order = state_->order;
  return end.moment.time == 0 || order.ordered(end.moment, thread) ||
         (end.seenIn != 0 && end.seenIn < order.epoch());
}

void PhaseTiming::addDuty(Step step, Chance otherwise) {
  const Order& order = state_->order;
  if (state_->limits.forProof)
    duties_.push_back({step.pc, {step.thread, order.now()}, order.epoch(), otherwise});
}

/// A parity tells a phase only from its neighbours.
bool PhaseTiming::noteWait(Step wait) {
  if (!knows(beforeLast_, wait.thread)) state_->noteChance(Chance::EarlyWait, wait.pc);
  addDuty(wait, Chance::LateWait);
  if (last_.seenIn != 0) return false;
  last_.seenIn = state_->order.epoch();
  return true;
}

void PhaseTiming::noteExpectation(Step step) { addDuty(step, Chance::StrayBytes); }

void PhaseTiming::endPhase(const Order::Clock& arrivals) {
  for (const Duty& duty : std::exchange(duties_, {})) {
    if (duty.epoch == state_->order.epoch() && !Order::covers(arrivals, duty.moment))
      state_->noteChance(duty.otherwise, duty.pc);
  }
  beforeLast_ = std::exchange(last_, {state_->order.tick(last_.moment.agent)});
}

}  // namespace smemlint::exec
