#include "smemlint/explore/judge.h"

#include "assumption_test.h"
#include "smemlint/detect/trace_recorder.h"
#include "smemlint/explore/stimulus.h"
#include "smemlint/explore/survey.h"

namespace smemlint::explore {
namespace {

using facts::Certainty;
using Kind = facts::Hazard::Kind;

/// Whether a hazard rests on values or data that fail an assertion or a guard of the host.
bool isRuledOut(const HazardEvidence& e) {
  return ((e.is(Kind::Race) ? e.seen.addresses : e.taint) & e.trial.unmet) != 0 ||
         (e.inputs != InputOrigin::Ordinary && e.trial.unmet != 0) ||
         (e.trial.run.dataBrokeAssertion && (e.seen.taint & exec::kThreadData) != 0);
}

facts::Doubts doubtsOf(HazardEvidence evidence, ScenarioRunner& trials) {
  facts::Doubts ofScenario = doubtsAboutScenario(evidence);
  // Ask what the host allows only if that can matter, since it takes the launch's formula.
  evidence.isAllowed = !ofScenario.empty() && hostAllows(trials, evidence);
  if (evidence.isAllowed) ofScenario = doubtsAboutScenario(evidence);
  return tolerancesOf(evidence) | assumptionsOf(evidence) | ofScenario;
}

std::vector<WitnessedHazard> chooseWitnesses(const KernelContext& context, const Architecture& target,
                                             ScenarioRunner& trials, InputOrigin inputs, ir::Ledger& ledger) {
  llvm::MapVector<std::pair<detect::Observations::Key, const ExecutionPlan*>, WitnessedHazard> best;
  std::map<std::pair<const ExecutionPlan*, Dim3>, bool> possible;
  for (const ScenarioRun& trial : trials.all()) {
    if (trial.seen.hazards.empty()) continue;
    const auto [launch, isNew] = possible.try_emplace({trial.origin.host, trial.launch.shape()});
    if (isNew) launch->second = canHappen(context, trial);
    if (!launch->second) continue;
    for (const auto& [key, seen] : trial.seen.hazards) {
      const HazardEvidence evidence(context.kernel, target, trials, inputs, trial, seen);
      if (isRuledOut(evidence)) {
        if (inputs == InputOrigin::Ordinary)
          ledger.add(
              ir::LedgerKind::Cutoff, context.kernel.program.sites[seen.hazard.first.site].where,
              "a scenario went wrong here, but only with values that an assertion or a guard rules out");
        continue;
      }
      // Ignore barrier faults in a lone device function: its callers initialise the barriers and arrive too.
      if (context.kernel.deviceFunction &&
          (seen.hazard.kind == Kind::Deadlock || seen.hazard.kind == Kind::BarrierMisuse))
        continue;
      const auto [entry, added] =
          best.try_emplace({key, seen.hazard.kind == Kind::BeyondLaunch ? trial.origin.host : nullptr});
      const facts::Hazard& known = entry->second.hazard;
      facts::Hazard hazard = seen.hazard;
      hazard.doubts = doubtsOf(evidence, trials);
      const bool wider = hazard.certainty() != Certainty::Guessed && known.withinWarp && !hazard.withinWarp;
      if (!added && hazard.certainty() <= known.certainty() && !wider) continue;
      entry->second = {std::move(hazard), &trial, &seen};
    }
  }
  return {llvm::make_second_range(best).begin(), llvm::make_second_range(best).end()};
}

/// Builds a hazard's trace on demand by repeating its run, since only reported hazards need one.
class ReplayWitness final : public facts::Witness {
 public:
  ReplayWitness(std::shared_ptr<KernelRuns> runs, const ScenarioRun& trial, const Observation& seen)
      : runs_(std::move(runs)), trial_(trial), seen_(seen) {}

  [[nodiscard]] const facts::HazardTrace& hazardTrace() const override {
    if (story_) return *story_;
    detect::TraceRecorder recorder(seen_);
    // Skip the trace for a global race: its barriers and iterations explain little.
    if (!seen_.hazard.isGlobal()) runs_->trials.trace(trial_.scenario, trial_.launch, *runs_->plan, recorder);
    return story_.emplace(std::move(recorder).take());
  }

  [[nodiscard]] facts::LaunchInputs stimulus(const std::vector<ir::Type>& types) const override {
    return stimulusOf(runs_->trials, trial_, types);
  }

 private:
  std::shared_ptr<KernelRuns> runs_;
  const ScenarioRun& trial_;
  const Observation& seen_;
  mutable std::optional<facts::HazardTrace> story_;
};

}  // namespace

std::vector<facts::Hazard> judge(const KernelContext& context, const Architecture& target,
                                 const std::shared_ptr<KernelRuns>& runs, InputOrigin inputs,
                                 ir::Ledger& ledger) {
  std::vector<WitnessedHazard> judgements = chooseWitnesses(context, target, runs->trials, inputs, ledger);
  dropUnusedReads(context, runs->trials, judgements, ledger);
  dropRacesOrderedByFlags(context, runs->trials, judgements, ledger);
  doubtUnusedRaces(context, runs->trials, judgements);
  std::vector<facts::Hazard> hazards;
  InputTest test(runs->trials);
  for (auto& [hazard, trial, seen] : judgements) {
    stateAssumptions({context.kernel, target, runs->trials, inputs, *trial, *seen}, runs->trials, test,
                     hazard);
    hazard.witness = std::make_shared<ReplayWitness>(runs, *trial, *seen);
    hazards.push_back(std::move(hazard));
  }
  return hazards;
}

}  // namespace smemlint::explore
