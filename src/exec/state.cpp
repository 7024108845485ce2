#include "state.h"

namespace smemlint::exec {

State::State(const Plan& plan, Surroundings surroundings, Crew crew, Limits limits)
    : plan(plan),
      inputs(surroundings.inputs),
      scenario(surroundings.scenario),
      crew(crew),
      limits(limits),
      scheduler(crew.count, run.work),
      registers(plan, scheduler, run.work),
      order(crew.count),
      controlCache_(plan.code.size()) {
  run.coverage.resize(plan.code.size());
}

Taint State::controlTaint() {
  auto& [version, taint] = controlCache_[scheduler.pc];
  if (std::exchange(version, controlVersion_) != controlVersion_)
    taint = run.controlTaint(plan, scheduler.pc);
  return taint;
}

void State::addBranchTaint(Pc branch, Taint taint) {
  Coverage& coverage = run.coverage[branch];
  if ((taint & ~coverage.taint) == 0) return;
  coverage.taint |= taint;
  run.steering |= taint;
  ++controlVersion_;
  for (const ir::Value value : plan.merged(branch)) registers.addControlTaint(value, taint);
}

void State::cutShort(Cutoff cutoff, Pc where) {
  noteCutoff(cutoff, where);
  stopped = run.cutShort = true;
}

void State::forgetHistory() {
  for (std::deque<Operation>& pending : operations.ofThread) {
    for (const Operation& operation : pending) emit(&Observer::onCompleted, operation.access, order.now());
    pending.clear();
  }
  for (const auto& [address, tracked] : std::exchange(operations.ofMbarrier, {})) {
    for (const Operation& operation : tracked)
      emit(&Observer::onCompleted, operation.access, operation.handedOver);
  }
  order.beginEpoch();
}

}  // namespace smemlint::exec
