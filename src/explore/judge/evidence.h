#pragma once

#include "smemlint/explore/judge.h"

namespace smemlint::explore {

using detect::Observation;

/// An observed hazard, with the runs against which it is judged.
struct HazardEvidence {
  HazardEvidence(const ir::Kernel& kernel, const Architecture& target, const ScenarioRunner& trials,
                 InputOrigin inputs, const ScenarioRun& trial, const Observation& seen);

  [[nodiscard]] bool is(facts::Hazard::Kind kind) const { return seen.hazard.kind == kind; }
  [[nodiscard]] bool restsOn(exec::Taint some) const { return (taint & some) != 0; }

  const ir::Kernel& kernel;
  const Architecture& target;
  const ExecutionPlan& plan;
  const std::deque<ScenarioRun>& trials;
  InputOrigin inputs;
  const ScenarioRun& trial;
  const Observation& seen;
  exec::Taint taint;  ///< All unknowns that the hazard depends on.
  /// The launch in sight allows the values that the hazard needs, so they are no mere guess.
  bool isAllowed = false;
};

inline bool isAboutSize(const Observation& seen) { return seen.hazard.has(facts::kAboutSize); }

/// True if the hazard and `more` together depend on several inputs, which real callers may keep related.
bool tiesInputs(const Observation& seen, exec::Taint more = 0);

/// Whether a trial has the same hazard, with its accesses in either order.
bool shows(const ScenarioRun& trial, const Observation& seen);

/// Computes HazardEvidence::isAllowed.
bool hostAllows(ScenarioRunner& trials, const HazardEvidence& evidence);

// For races on global memory.
bool needsLoadedIndicesToMeet(const HazardEvidence& e);
bool needsSizesToCoincide(const HazardEvidence& e);
bool goesAwayWithOtherSizes(const HazardEvidence& e);
bool goesAwayInSmallerBlock(const HazardEvidence& e);

// The three sources of a witness's doubts.
facts::Doubts tolerancesOf(const HazardEvidence& evidence);
facts::Doubts assumptionsOf(const HazardEvidence& evidence);
facts::Doubts doubtsAboutScenario(const HazardEvidence& evidence);

struct WitnessedHazard {
  facts::Hazard hazard;
  const ScenarioRun* trial;
  const Observation* seen;
};

/// Drops uninitialised and absent-lane reads whose value does not affect the kernel's global stores.
void dropUnusedReads(const KernelContext& context, ScenarioRunner& trials,
                     std::vector<WitnessedHazard>& judgements, ir::Ledger& ledger);

/// Doubts the races in which garbage in place of the loaded value changes no result.
void doubtUnusedRaces(const KernelContext& context, ScenarioRunner& trials,
                      std::vector<WitnessedHazard>& judgements);

/// Reruns with global flags and locks modelled, and drops the shared-memory races that they prevent.
void dropRacesOrderedByFlags(const KernelContext& context, ScenarioRunner& trials,
                             std::vector<WitnessedHazard>& judgements, ir::Ledger& ledger);

}  // namespace smemlint::explore
