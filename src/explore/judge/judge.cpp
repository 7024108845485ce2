#include "smemlint/explore/judge.h"

#include <fmt/format.h>
#include <llvm/ADT/StringSet.h>

#include "assumption_test.h"
#include "smemlint/detect/trace_recorder.h"
#include "smemlint/explore/stimulus.h"
#include "smemlint/explore/survey.h"

namespace smemlint::explore {
namespace {

using exec::Taint;
using facts::Certainty;
using Input = exec::InputTable::Input;
using Kind = facts::Hazard::Kind;

constexpr std::size_t kMaxStatedValues = 3;

/// The unknowns that decide whether a barrier or a wait between a race's two accesses is executed.
Taint barrierSkipTaint(const HazardEvidence& evidence) {
  if (!evidence.is(Kind::Race)) return 0;
  Taint taint = 0;
  for (const Pc branch : evidence.plan.branches) {
    const auto arms =
        llvm::ArrayRef(evidence.plan.code).slice(branch, evidence.plan.structure.end(branch) - branch);
    const bool decidesOrder = evidence.plan.decidesBarrier(branch) ||
                              llvm::any_of(arms, [](const ir::Instr& instr) { return isSync(instr.op); });
    if (evidence.seen.first < branch && branch < evidence.seen.second && decidesOrder)
      taint |= evidence.trial.run.coverage[branch].taint;
  }
  return taint;
}

facts::LaunchDescription describe(const HazardEvidence& evidence, InputTest& test) {
  const ScenarioRun& trial = evidence.trial;
  const Observation& seen = evidence.seen;
  // Name branch inputs too for the prover's counterexample, whose values often just skip a barrier.
  const Taint skipping = barrierSkipTaint(evidence);
  const Taint causes = evidence.inputs != InputOrigin::Ordinary ? evidence.taint : seen.taint | skipping;
  facts::LaunchDescription launchInfo = describeLaunch(trial.origin, trial.launch);
  launchInfo.severalBlocks = seen.hazard.launchInfo.severalBlocks;
  launchInfo.blocks = trial.launch.blocks;
  if ((trial.launch.gridTaint() & exec::kShape) != 0 && !launchInfo.blocks.empty())
    launchInfo.values.push_back(fmt::format("a grid of {} blocks", launchInfo.blocks.size()));
  if ((seen.taint & exec::kBlockIndex) != 0) launchInfo.blockIndex = trial.run.blockIndex;
  // Order the inputs for the report: variables before call results, then those that skip a barrier, were
  // specially chosen, or affect addresses.
  std::vector<Input> inputs = trial.inputs;
  std::ranges::stable_sort(inputs, {}, [&](const Input& input) {
    return std::tuple(input.name.ends_with(')'), (input.bit & skipping) == 0,
                      !trial.scenario.values.contains(input.key), (input.bit & seen.addresses) == 0);
  });
  llvm::StringSet<> named;
  for (const Input& input : inputs) {
    const bool isStatus = input.name.starts_with("cuda") && input.name.ends_with(')');
    const bool telling =
        !input.name.empty() && !isStatus && !isFloat(input.type) && input.type != ir::Type::Ptr;
    if ((input.bit & causes & exec::kInputs) != 0 && telling && launchInfo.values.size() < kMaxStatedValues &&
        !named.contains(input.name) && ((input.bit & skipping) != 0 || test.isNeeded(input, evidence))) {
      named.insert(input.name);
      launchInfo.values.push_back(fmt::format("{} = {}", input.name, input.value));
    }
  }
  return launchInfo;
}

/// True for a size-related hazard, such as an overrun, under inputs that still break a precondition because
/// the search for valid ones ran out of steps.
bool isArtefact(const ScenarioRun& trial, const Observation& seen) {
  return trial.unmet == exec::kAssumed && isAboutSize(seen) && (seen.taint & exec::kAssumed) != 0;
}

facts::Doubts doubtsOf(HazardEvidence evidence, ScenarioRunner& trials) {
  facts::Doubts ofScenario = doubtsAboutScenario(evidence);
  // Ask what the host allows only if that can matter, since it takes the launch's formula.
  evidence.isAllowed = ofScenario.certainty() == Certainty::Guessed && hostAllows(trials, evidence);
  if (evidence.isAllowed) ofScenario = doubtsAboutScenario(evidence);
  return tolerancesOf(evidence) | assumptionsOf(evidence) | ofScenario;
}

std::vector<WitnessedHazard> chooseWitnesses(const KernelContext& context, const Architecture& target,
                                             ScenarioRunner& trials, InputOrigin inputs) {
  llvm::MapVector<std::pair<detect::Observations::Key, const ExecutionPlan*>, WitnessedHazard> best;
  std::map<std::pair<const ExecutionPlan*, Dim3>, bool> possible;
  for (const ScenarioRun& trial : trials.all()) {
    if (trial.seen.hazards.empty()) continue;
    const auto [launch, isNew] = possible.try_emplace({trial.origin.host, trial.launch.shape()});
    if (isNew) launch->second = canHappen(context, trial);
    if (!launch->second) continue;
    for (const auto& [key, seen] : trial.seen.hazards) {
      if (isArtefact(trial, seen) || (inputs != InputOrigin::Ordinary && trial.unmet != 0)) continue;
      // Ignore barrier faults in a lone device function: its callers initialise the barriers and arrive too.
      if (context.kernel.deviceFunction &&
          (seen.hazard.kind == Kind::Deadlock || seen.hazard.kind == Kind::BarrierMisuse))
        continue;
      const auto [entry, added] =
          best.try_emplace({key, seen.hazard.kind == Kind::BeyondLaunch ? trial.origin.host : nullptr});
      const facts::Hazard& known = entry->second.hazard;
      facts::Hazard hazard = seen.hazard;
      hazard.doubts = doubtsOf({context.kernel, target, trials, inputs, trial, seen}, trials);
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
  std::vector<WitnessedHazard> judgements = chooseWitnesses(context, target, runs->trials, inputs);
  dropUnusedReads(context, runs->trials, judgements, ledger);
  dropRacesOrderedByFlags(context, runs->trials, judgements, ledger);
  std::vector<facts::Hazard> hazards;
  InputTest test(runs->trials);
  for (auto& [hazard, trial, seen] : judgements) {
    hazard.launchInfo = describe({context.kernel, target, runs->trials, inputs, *trial, *seen}, test);
    hazard.witness = std::make_shared<ReplayWitness>(runs, *trial, *seen);
    hazards.push_back(std::move(hazard));
  }
  return hazards;
}

}  // namespace smemlint::explore
