#include "smemlint/explore/judge.h"

#include <fmt/format.h>

#include <llvm/ADT/StringSet.h>
#include "confirmation.h"
#include "smemlint/explore/survey.h"
#include "witness.h"

namespace smemlint::explore {
namespace {

using exec::Taint;
using facts::Certainty;
using Input = exec::InputTable::Input;
using Kind = facts::Hazard::Kind;

constexpr std::size_t kMaxStatedValues = 3;

/// Whether the same two threads meet in the same way in a trial in which the input has another value.
bool isNeedless(const Evidence& evidence, const Input& input) {
  const Observation& seen = evidence.seen;
  const auto witness = [](const facts::Hazard& hazard) {
    return std::tuple(hazard.first.thread, hazard.first.offset, hazard.second.thread, hazard.second.offset,
                      hazard.extent, hazard.lanes, hazard.fault.number);
  };
  return llvm::any_of(evidence.trials, [&](const Trial& other) {
    const auto* same = other.seen.hazards.find({ir::mode(seen.hazard.kind), seen.first, seen.second});
    const auto there = std::ranges::find(other.inputs, input.key, &Input::key);
    return other.origin.host == evidence.trial.origin.host && same != other.seen.hazards.end() &&
           there != other.inputs.end() && there->value != input.value &&
           witness(same->second.hazard) == witness(seen.hazard);
  });
}

/// The inputs by which the threads skip a barrier that stands between the accesses of a race.
Taint skippers(const Evidence& evidence) {
  Taint taint = 0;
  for (const ir::Pc branch :
       evidence.is(Kind::Race) ? llvm::ArrayRef(evidence.plan.branches) : llvm::ArrayRef<ir::Pc>()) {
    if (evidence.seen.first < branch && branch < evidence.seen.second && evidence.plan.decidesBarrier(branch))
      taint |= evidence.trial.run.coverage[branch].taint;
  }
  return taint;
}

facts::LaunchDescription describe(const Evidence& evidence) {
  const Trial& trial = evidence.trial;
  const Observation& seen = evidence.seen;
  // The prover's values often matter only in that they skip a barrier.
  const Taint skipping = skippers(evidence);
  const Taint causes = evidence.inputs == InputOrigin::OfProver ? evidence.taint : seen.taint | skipping;
  facts::LaunchDescription launchInfo = describeLaunch(trial.origin, trial.launch);
  launchInfo.severalBlocks = seen.hazard.launchInfo.severalBlocks;
  launchInfo.blocks = trial.launch.blocks;
  if ((trial.launch.gridTaint() & exec::kShape) != 0 && !launchInfo.blocks.empty())
    launchInfo.values.push_back(fmt::format("a grid of {} blocks", launchInfo.blocks.size()));
  if ((seen.taint & exec::kBlockIndex) != 0) launchInfo.blockIndex = trial.run.blockIndex;
  // Variables go before calls; then those that skip a barrier, those that the search has chosen, and those in
  // the addresses, go first.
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
        !named.contains(input.name) && !isNeedless(evidence, input)) {
      named.insert(input.name);
      launchInfo.values.push_back(fmt::format("{} = {}", input.name, input.value));
    }
  }
  return launchInfo;
}

/// Sizes that the search had no steps left to put right say nothing about the kernel.
bool isArtefact(const Trial& trial, const Observation& seen) {
  return trial.unmet == exec::kAssumed && isAboutSize(seen) && (seen.taint & exec::kAssumed) != 0;
}

std::vector<Judgement> chooseWitnesses(const KernelContext& context, const Architecture& target,
                                       const Trials& trials, InputOrigin inputs) {
  llvm::MapVector<std::pair<detect::Observations::Key, const exec::ExecutionPlan*>, Judgement> best;
  std::map<std::pair<const exec::ExecutionPlan*, Dim3>, bool> possible;
  for (const Trial& trial : trials.all()) {
    if (trial.seen.hazards.empty()) continue;
    const auto [launch, isNew] = possible.try_emplace({trial.origin.host, trial.launch.shape()});
    if (isNew) launch->second = canHappen(context, trial);
    if (!launch->second) continue;
    for (const auto& [key, seen] : trial.seen.hazards) {
      if (isArtefact(trial, seen) || (inputs == InputOrigin::OfProver && trial.unmet != 0)) continue;
      // Its callers set up a function's barriers, and do their part at them.
      if (context.kernel.deviceFunction &&
          (seen.hazard.kind == Kind::Deadlock || seen.hazard.kind == Kind::BarrierMisuse))
        continue;
      // Each launch that is too small is a mistake of its own.
      const auto [entry, added] =
          best.try_emplace({key, seen.hazard.kind == Kind::BeyondLaunch ? trial.origin.host : nullptr});
      const facts::Hazard& known = entry->second.hazard;
      facts::Hazard hazard = seen.hazard;
      const Evidence evidence(context.kernel, target, trials, inputs, trial, seen);
      hazard.doubt = gravestDoubt(evidence);
      const bool wider = hazard.certainty() != Certainty::Guessed && known.withinWarp && !hazard.withinWarp;
      if (!added && hazard.certainty() <= known.certainty() && !wider) continue;
      hazard.launchInfo = describe(evidence);
      entry->second = {std::move(hazard), &trial, &seen};
    }
  }
  return {llvm::make_second_range(best).begin(), llvm::make_second_range(best).end()};
}

}  // namespace

std::vector<facts::Hazard> judge(const KernelContext& context, const Architecture& target,
                                 const std::shared_ptr<Exploration>& runs, InputOrigin inputs,
                                 ir::Ledger& ledger) {
  std::vector<Judgement> judgements = chooseWitnesses(context, target, runs->trials, inputs);
  dropUnusedReads(context, runs->trials, judgements, ledger);
  dropRacesOrderedByFlags(context, runs->trials, judgements, ledger);
  std::vector<facts::Hazard> hazards;
  for (Judgement& judgement : judgements)
    hazards.emplace_back(std::move(judgement.hazard)).witness =
        witnessOf(runs, *judgement.trial, *judgement.seen);
  return hazards;
}

}  // namespace smemlint::explore
