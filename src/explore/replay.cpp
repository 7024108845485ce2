#include "smemlint/explore/exploration.h"

namespace smemlint::explore {
namespace {

using exec::InputTable;
using exec::TaintedValue;

/// The input that is passed unchanged as an argument, or that stands for it if there is no host code.
const InputTable::Input* inputBehind(const ir::Program& program, const ScenarioRun& trial,
                                     std::uint32_t argument) {
  const auto found = llvm::find_if(trial.inputs, [&](const InputTable::Input& input) {
    if (trial.launch.arguments.size() != program.params.size())
      return input.name == program.params[argument].name;
    const TaintedValue passed = trial.launch.arguments[argument];
    return passed.taint == input.bit && passed.bits == input.value;
  });
  return found != trial.inputs.end() ? &*found : nullptr;
}

Scenario scenarioOf(const ir::Program& program, const facts::SuspectInputs& suspicion,
                    const ScenarioRun& ordinary) {
  Scenario scenario = ordinary.scenario;
  for (const auto& [index, value] : suspicion.launch.arguments) {
    if (const InputTable::Input* input = inputBehind(program, ordinary, index))
      scenario.values[input->key] = value;
  }
  for (const auto [axis, index] : llvm::zip(std::string_view("xyz"), suspicion.blockIndex)) {
    for (const InputTable::Input& input : ordinary.inputs) {
      if (index != 0 && input.name == std::string("blockIdx.") + axis) scenario.values[input.key] = index;
      if (index != 0 && input.name == std::string("gridDim.") + axis) scenario.values[input.key] = index + 1;
    }
  }
  return scenario;
}

}  // namespace

KernelRuns replay(const KernelContext& context, const KernelRuns& earlier,
                  const facts::SuspectInputs& suspicion) {
  KernelRuns replayed(context, planOf(context, ir::SliceContents::SharedValues));
  const auto alike = llvm::find_if(earlier.trials.all(), [&](const ScenarioRun& trial) {
    return trial.launch.shape() == suspicion.launch.block;
  });
  if (alike == earlier.trials.all().end()) return replayed;
  // Run once to discover the inputs, then again with the prover's values.
  if (const ScenarioRun* ordinary = replayed.trials.run(alike->origin, {}))
    replayed.trials.run(alike->origin, scenarioOf(context.kernel.program, suspicion, *ordinary));
  return replayed;
}

std::optional<KernelRuns> runLoopsWhole(const KernelContext& context, const KernelRuns& earlier) {
  const auto isAboutLoop = [](const auto& cutoff) {
    return cutoff.first == exec::CutoffReason::ShortenedLoop ||
           cutoff.first == exec::CutoffReason::EndlessLoop;
  };
  const auto shortened = llvm::find_if(earlier.trials.all(), [&](const ScenarioRun& trial) {
    return !trial.origin.only && llvm::any_of(trial.run.cutoffs, isAboutLoop);
  });
  if (shortened == earlier.trials.all().end()) return std::nullopt;
  Scenario scenario = shortened->scenario;
  scenario.shortensLoops = false;
  for (const ir::SliceContents detail : {*earlier.plan->detail, ir::SliceContents::SharedValues}) {
    KernelRuns whole(context, planOf(context, detail));
    whole.trials.run(shortened->origin, scenario);
    if (!whole.trials.lacksValues() || detail == ir::SliceContents::SharedValues) return whole;
  }
  return std::nullopt;
}

}  // namespace smemlint::explore
