#include <bit>

#include "doubts.h"

namespace smemlint::explore {
namespace {

using namespace exec;
using Kind = facts::Hazard::Kind;

constexpr std::uint32_t kTwoLaps = 16;

/// Counts size hazards, which suggest that the kernel was not written for the trial's values.
std::size_t anomalies(const ScenarioRun& trial) {
  return llvm::count_if(llvm::make_second_range(trial.seen.hazards), isAboutSize);
}

/// Whether `other` exercises an instruction as much as `trial` does.
bool getsAsFar(const ExecutionPlan& plan, const ScenarioRun& other, const ScenarioRun& trial, Pc pc,
               bool countThreads) {
  if (pc == ir::kNoPc) return true;
  const std::uint64_t there = other.run.coverage[pc].threads;
  const std::uint64_t here = trial.run.coverage[pc].threads;
  const bool asMany =
      there >= here || there * trial.launch.shape().volume() >= here * other.launch.shape().volume();
  if (there == 0 || (countThreads && !asMany)) return false;
  for (Pc loop = plan.structure.loopAround(pc); countThreads && loop != ir::kNoPc;
       loop = plan.structure.loopAround(loop)) {
    // Require two laps of a pipeline's ring buffer, since its faults show only when a stage is reused.
    const std::uint32_t enough = plan.loop(loop).handshakes ? kTwoLaps : 2;
    if (other.run.coverage[loop].iterations < std::min(trial.run.coverage[loop].iterations, enough))
      return false;
  }
  return true;
}

/// True if data may explain why only `trial` has the hazard: they made a branch around a barrier diverge, or
/// go a way that it never went in `other`.
bool hasLuckierData(const ExecutionPlan& plan, const ScenarioRun& other, const ScenarioRun& trial) {
  return llvm::any_of(plan.branches, [&](Pc branch) {
    const auto& here = trial.run.coverage[branch];
    const auto& there = other.run.coverage[branch].ways;
    const bool isLuckier = here.splitAt != 0 || here.ways[0] > there[0] || here.ways[1] > there[1];
    return (here.taint & kThreadData) != 0 && isLuckier && plan.decidesBarrier(branch);
  });
}

bool refutes(const ExecutionPlan& plan, const ScenarioRun& other, const ScenarioRun& trial,
             const Observation& seen) {
  if (other.origin.host != trial.origin.host || other.scenario.ragged || other.run.cutShort ||
      other.scenario.signals != trial.scenario.signals || (other.unmet & seen.addresses & ~trial.unmet) != 0)
    return false;
  if (shows(other, seen) || anomalies(other) > anomalies(trial)) return false;
  if (other.scenario.data == Scenario::DataPattern::Flat ||
      other.scenario.data == Scenario::DataPattern::Patchy || hasLuckierData(plan, other, trial))
    return false;
  if ((seen.taint & kThreadData) != 0 && other.scenario.data != Scenario::DataPattern::Tame) return false;
  const bool sameShape = other.launch.shape() == trial.launch.shape();
  // A clean run with another block shape counts only if it has several warps and `trial`'s shape is assumed.
  if (!sameShape && (trial.launch.shapeTaint() == 0 || other.launch.shape().volume() <= kWarpSize))
    return false;
  const bool countThreads = !trial.scenario.ragged && !isAboutSize(seen);
  return getsAsFar(plan, other, trial, seen.first, countThreads) &&
         getsAsFar(plan, other, trial, seen.second, countThreads);
}

}  // namespace

bool isAboutSize(const Observation& seen) { return seen.hazard.has(facts::kAboutSize); }

bool tiesInputs(const Observation& seen, Taint more) {
  return !seen.guardedBySizeTest && (seen.taint & kInputs) != 0 &&
         std::popcount((seen.taint | more) & kInputs) > 1;
}

bool shows(const ScenarioRun& trial, const Observation& seen) {
  const auto has = [&](Kind kind) {
    return trial.seen.hazards.contains({ir::mode(kind), seen.first, seen.second}) ||
           trial.seen.hazards.contains({ir::mode(kind), seen.second, seen.first});
  };
  return seen.hazard.isGlobal() ? has(Kind::GlobalRace) || has(Kind::GridRace) : has(seen.hazard.kind);
}

bool isRefuted(const HazardEvidence& evidence) {
  return llvm::any_of(evidence.trials, [&](const ScenarioRun& other) {
    return refutes(evidence.plan, other, evidence.trial, evidence.seen);
  });
}

}  // namespace smemlint::explore
