#include <fmt/format.h>
#include <llvm/ADT/StringSet.h>

#include "assumption_test.h"
#include "smemlint/ir/limits.h"

/// The assumed values that a hazard's message names.
namespace smemlint::explore {
namespace {

using exec::Taint;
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

/// The inputs that may matter: first those that have a name, skip a barrier, were specially chosen, or affect
/// addresses.
std::vector<Input> suspectsOf(const HazardEvidence& evidence, Taint skipping) {
  // The prover's values often just skip a barrier, so the inputs of all branches count for them.
  const Taint causes =
      evidence.inputs != InputOrigin::Ordinary ? evidence.taint : evidence.seen.taint | skipping;
  std::vector<Input> inputs = evidence.trial.inputs;
  std::erase_if(inputs, [&](const Input& input) {
    return (input.bit & causes & exec::kInputs) == 0 || isFloat(input.type) || input.type == ir::Type::Ptr;
  });
  std::ranges::stable_sort(inputs, {}, [&](const Input& input) {
    return std::tuple(input.label.empty(), (input.bit & skipping) == 0,
                      !evidence.trial.scenario.values.contains(input.key),
                      (input.bit & evidence.seen.addresses) == 0);
  });
  return inputs;
}

bool showsInOtherBlock(const HazardEvidence& evidence) {
  return llvm::any_of(evidence.trials, [&](const ScenarioRun& other) {
    return other.launch.shape() != evidence.trial.launch.shape() && shows(other, evidence.seen);
  });
}

}  // namespace

void stateAssumptions(const HazardEvidence& evidence, ScenarioRunner& trials, InputTest& test,
                      facts::Hazard& hazard) {
  const ScenarioRun& trial = evidence.trial;
  const Observation& seen = evidence.seen;
  facts::LaunchDescription launch = describeLaunch(trial.origin, trial.launch);
  launch.severalBlocks = seen.hazard.launchInfo.severalBlocks;
  launch.blocks = trial.launch.blocks;
  if ((seen.taint & exec::kBlockIndex) != 0) launch.blockIndex = trial.run.blockIndex;
  if ((trial.launch.gridTaint() & exec::kShape) != 0 && !launch.blocks.empty())
    launch.values.push_back(fmt::format("a grid of {} blocks", launch.blocks.size()));

  llvm::StringSet<> named;
  const auto state = [&](const Input& input) {
    if (!input.label.empty() && named.insert(input.label).second)
      launch.values.push_back(fmt::format("{} = {}", input.label, input.value));
  };
  const Taint skipping = barrierSkipTaint(evidence);
  const std::vector<Input> suspects = suspectsOf(evidence, skipping);
  for (const Input& input : suspects) {
    if (launch.values.size() == kMaxStatedValues || named.contains(input.label)) continue;
    const Need need = test.needOf(input, evidence);
    if (need < (evidence.is(Kind::Race) ? Need::Reach : Need::Place)) continue;
    state(input);
    const bool isHuge = input.value > limits::kLargestSolvedInput;
    // A run with a smaller size may merely lack the data that lead to the hazard.
    const bool isFreeChoice = (seen.taint & exec::kThreadData) == 0 && need == Need::Cause &&
                              input.type != ir::Type::Bool && !seen.guardedBySizeTest;
    hazard.doubts.addIf(isHuge || (isFreeChoice && !hostAllows(trials, evidence)),
                        facts::Doubt::AssumedValues);
  }
  // If the inputs have no name, or none is needed by itself, the kernel's arguments show what they came to.
  const bool restsOnScenario = hazard.isGuessed() || hazard.doubts.has(facts::Doubt::AssumedValues);
  if ((hazard.doubts.has(facts::Doubt::AssumedValues) || (restsOnScenario && isAboutSize(seen))) &&
      launch.values.empty() && !launch.blockAssumed) {
    if (!suspects.empty()) state(suspects.front());
    for (const auto [parameter, argument] :
         llvm::zip(evidence.kernel.program.params, trial.launch.arguments)) {
      if ((argument.taint & evidence.taint & exec::kInputs) != 0 && launch.values.empty())
        launch.values.push_back(fmt::format("{} = {}", parameter.name, argument.bits));
    }
  }
  launch.blockMatters =
      launch.blockAssumed && (restsOnScenario || isAboutSize(seen) || !showsInOtherBlock(evidence));
  hazard.launchInfo = std::move(launch);
}

}  // namespace smemlint::explore
