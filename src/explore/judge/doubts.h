#pragma once

#include "smemlint/explore/judge.h"

namespace smemlint::explore {

using detect::Observation;

/// An observed hazard, with the runs against which it is judged.
struct Evidence {
  Evidence(const ir::Kernel& kernel, const Architecture& target, const Trials& trials, InputOrigin inputs,
           const Trial& trial, const Observation& seen);

  [[nodiscard]] bool is(facts::Hazard::Kind kind) const { return seen.hazard.kind == kind; }
  [[nodiscard]] bool restsOn(exec::Taint some) const { return (taint & some) != 0; }

  const ir::Kernel& kernel;
  const Architecture& target;
  const ExecutionPlan& plan;
  const std::deque<Trial>& trials;
  InputOrigin inputs;
  const Trial& trial;
  const Observation& seen;
  exec::Taint taint;  ///< All unknowns that the hazard depends on.
};

bool isAboutSize(const Observation& seen);

/// True if the hazard's taint plus `more` has several inputs. Real callers may derive one from another.
bool tiesInputs(const Observation& seen, exec::Taint more = 0);

/// Whether a trial has the same hazard, with its accesses in either order.
bool shows(const Trial& trial, const Observation& seen);

/// True if another ordinary trial has as much coverage but not the hazard.
bool isRefuted(const Evidence& evidence);

// For races on global memory.
bool needsLoadedIndicesToMeet(const Evidence& e);
bool needsSizesToCoincide(const Evidence& e);
bool goesAwayWithOtherSizes(const Evidence& e);
bool goesAwayInSmallerBlock(const Evidence& e);

/// Null if no doubt applies.
const facts::Doubt* gravestDoubt(const Evidence& evidence);

struct WitnessedHazard {
  facts::Hazard hazard;
  const Trial* trial;
  const Observation* seen;
};

/// Drops uninitialised and absent-lane reads whose value does not affect the kernel's global stores.
void dropUnusedReads(const KernelContext& context, Trials& trials, std::vector<WitnessedHazard>& judgements,
                     ir::Ledger& ledger);

/// Drops races that a flag or lock in global memory orders. The usual slice omits global stores.
void dropRacesOrderedByFlags(const KernelContext& context, Trials& trials,
                             std::vector<WitnessedHazard>& judgements, ir::Ledger& ledger);

}  // namespace smemlint::explore
