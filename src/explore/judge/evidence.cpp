#include "evidence.h"

#include <bit>

namespace smemlint::explore {

using namespace exec;
using Kind = facts::Hazard::Kind;

bool tiesInputs(const Observation& seen, Taint more) {
  return !seen.guardedBySizeTest && (seen.taint & kInputs) != 0 &&
         std::popcount((seen.taint | more) & kInputs) > 1;
}

HazardEvidence::HazardEvidence(const ir::Kernel& kernel, const Architecture& target,
                               const ScenarioRunner& trials, InputOrigin inputs, const ScenarioRun& trial,
                               const Observation& seen)
    : kernel(kernel),
      target(target),
      plan(trials.plan()),
      trials(trials.all()),
      inputs(inputs),
      trial(trial),
      seen(seen),
      taint(seen.taint) {
  // Add the taint of all branch conditions, since a branch may skip a barrier or a store.
  if (is(Kind::Race) || is(Kind::Uninitialized)) taint |= trial.run.conditionTaint & kAssumed;
  if (trial.scenario.data == Scenario::DataPattern::Flat) taint |= kThreadData;
  if (trial.launchGuessed) taint |= kGuess;
}

}  // namespace smemlint::explore
