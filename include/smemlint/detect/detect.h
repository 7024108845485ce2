#pragma once

#include <llvm/ADT/MapVector.h>

#include "smemlint/exec/execute.h"
#include "smemlint/facts/facts.h"

namespace smemlint::detect {

using exec::Taint;
using ir::Pc;

/// A hazard as one run showed it.
struct Observation {
  facts::Hazard hazard;
  Pc first = ir::kNoPc;
  Pc second = ir::kNoPc;
  Taint taint = 0;
  Taint addresses = 0;             ///< The part of `taint` that comes from addresses, not branches.
  std::uint64_t when = 0;          ///< The run's step count when the hazard occurred.
  bool followsGuess = false;       ///< By then, a branch or an address had rested on unmodelled code.
  bool guardedBySizeTest = false;  ///< A bounds test in the kernel leads to the hazard.
  bool valuesUnknown = false;      ///< Two stores race, and the run did not compute their values.
  bool onInitialFlag = false;      ///< A spin loop ended at once, on a flag's assumed initial value.
};

struct Observations {
  using Key = std::tuple<std::uint8_t, Pc, Pc>;

  llvm::MapVector<Key, Observation> hazards;
  std::set<std::uint32_t> reachedObjects;
  /// Pairs of objects whose live ranges overlap, lower index first.
  std::set<std::pair<std::uint32_t, std::uint32_t>> liveTogether;
  /// Instructions whose accesses were forgotten, since too many others touched the same word.
  std::set<Pc> forgotten;
  /// Colliding stores through loaded indices, which are assumed to be a permutation.
  std::set<Pc> scatters;
  /// The first racing pair of accesses, in a run for a proof.
  std::optional<std::pair<Pc, Pc>> unordered;
  std::uint64_t now = 0;    ///< The step of the current event.
  bool hasGuessed = false;  ///< Observation::followsGuess for the current event.

  /// Adds an observation unless its kind and places are known; returns it either way, and whether it is new.
  std::pair<Observation&, bool> observe(facts::Hazard::Kind kind, Pc first, Pc second = ir::kNoPc);
  /// Adds a hazard that involves a single access.
  Observation& observe(facts::Hazard::Kind kind, const exec::Access& access);
};

struct ObservedRun {
  exec::Run run;
  Observations seen;
};

/// Runs a launch with all detectors that apply to the plan's code.
ObservedRun watchBlock(const exec::ExecutionPlan& plan, exec::RunInputs inputs, const exec::Launch& launch,
                       const exec::RunOptions& options);

}  // namespace smemlint::detect
