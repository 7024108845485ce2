#pragma once

#include <llvm/ADT/MapVector.h>

#include "smemlint/exec/execute.h"
#include "smemlint/facts/facts.h"

/// Finds hazards in the events of a run.
namespace smemlint::detect {

using exec::Taint;
using ir::Pc;

/// A hazard as one run showed it.
struct Observation {
  facts::Hazard hazard;
  Pc first = ir::kNoPc;
  Pc second = ir::kNoPc;
  Taint taint = 0;
  Taint addresses = 0;     ///< The part of `taint` that says where, rather than whether, the accesses happen.
  std::uint64_t when = 0;  ///< In steps of the run.
  bool guardedBySizeTest = false;  ///< It arises where the kernel itself tests an index against a size.
  bool valuesUnknown = false;      ///< Two writes, which are harmless if they store the same.
  bool onInitialFlag = false;      ///< A wait in its run ended at once, on the assumed first value of a flag.
};

struct Observations {
  using Key = std::tuple<std::uint8_t, Pc, Pc>;

  llvm::MapVector<Key, Observation> hazards;
  std::set<std::uint32_t> reachedObjects;
  /// Objects of which one held a value across the other's use. The lower index comes first.
  std::set<std::pair<std::uint32_t, std::uint32_t>> liveTogether;
  /// Instructions whose accesses were forgotten, since too many others touched the same word.
  std::set<Pc> forgotten;
  /// Stores through loaded indices that met, and are taken for a permutation all the same.
  std::set<Pc> scatters;
  /// In a run for a proof: the first two accesses that clash and are not ordered.
  std::optional<std::pair<Pc, Pc>> unordered;
  std::uint64_t now = 0;  ///< The time of the event at hand.

  /// Adds an observation unless its kind and places are known; returns it either way, and whether it is new.
  std::pair<Observation&, bool> observe(facts::Hazard::Kind kind, Pc first, Pc second = ir::kNoPc);
  /// For a hazard of one access.
  Observation& observe(facts::Hazard::Kind kind, const exec::Access& access);
};

struct WatchedRun {
  exec::Run run;
  Observations seen;
};

/// Runs a launch in front of the observer of every kind of hazard that the plan is made for.
WatchedRun watchBlock(const exec::ExecutionPlan& plan, exec::RunInputs runInputs, const exec::Launch& launch,
                      const exec::BlockOptions& options);

}  // namespace smemlint::detect
