#pragma once

#include "smemlint/explore/judge.h"

namespace smemlint::explore {

using detect::Observation;

/// An observation, in the light of all the runs.
struct Evidence {
  Evidence(const ir::Kernel& kernel, const Architecture& target, const Trials& trials, InputOrigin inputs,
           const Trial& trial, const Observation& seen);

  [[nodiscard]] bool is(facts::Hazard::Kind kind) const { return seen.hazard.kind == kind; }
  [[nodiscard]] bool restsOn(exec::Taint some) const { return (taint & some) != 0; }

  const ir::Kernel& kernel;
  const Architecture& target;
  const exec::ExecutionPlan& plan;
  const std::deque<Trial>& trials;
  InputOrigin inputs;
  const Trial& trial;
  const Observation& seen;
  exec::Taint taint;  ///< All that it rests on.
};

/// Whether the hazard says that some size is too small.
bool isAboutSize(const Observation& seen);

/// Whether the hazard, with `more`, rests on several inputs. Callers derive one argument from another, as a
/// count of groups from their size, and a scenario does not.
bool tiesInputs(const Observation& seen, exec::Taint more = 0);

/// Whether a trial has the same hazard, with its accesses in either order.
bool shows(const Trial& trial, const Observation& seen);

/// Whether another ordinary trial gets as far, and is free of the hazard.
bool isRefuted(const Evidence& evidence);

// For races on global memory.
bool needsLoadedIndicesToMeet(const Evidence& e);
bool needsSizesToCoincide(const Evidence& e);
bool goesAwayWithOtherSizes(const Evidence& e);
bool goesAwayInSmallerBlock(const Evidence& e);

/// The first of the doubts that lower its certainty most; null if none applies.
const facts::Doubt* gravestDoubt(const Evidence& evidence);

}  // namespace smemlint::explore
