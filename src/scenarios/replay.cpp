#include "smemlint/scenarios/exploration.h"

namespace smemlint::scenarios {
namespace {

using exec::Inputs;
using exec::Word;

/// The input that host code passes on unchanged, or that stands for the argument where there is no host code.
const Inputs::Input* inputBehind(const ir::Program& program, const Trial& trial, std::uint32_t argument) {
  const auto found = llvm::find_if(trial.inputs, [&](const Inputs::Input& input) {
    if (trial.launch.arguments.size() != program.params.size())
      return input.name == program.params[argument].name;
    const Word passed = trial.launch.arguments[argument];
    return passed.taint == input.bit && passed.bits == input.value;
  });
  return found != trial.inputs.end() ? &*found : nullptr;
}

/// An ordinary trial's scenario, with the prover's values for the inputs that it leaves open.
Scenario scenarioOf(const ir::Program& program, const facts::Suspicion& suspicion, const Trial& ordinary) {
  Scenario scenario = ordinary.scenario;
  for (const auto& [index, value] : suspicion.launch.arguments) {
    if (const Inputs::Input* input = inputBehind(program, ordinary, index))
      scenario.values[input->key] = value;
  }
  for (const auto [axis, index] : llvm::zip(std::string_view("xyz"), suspicion.blockIndex)) {
    for (const Inputs::Input& input : ordinary.inputs) {
      if (index != 0 && input.name == std::string("blockIdx.") + axis) scenario.values[input.key] = index;
      if (index != 0 && input.name == std::string("gridDim.") + axis) scenario.values[input.key] = index + 1;
    }
  }
  return scenario;
}

}  // namespace

Exploration replay(const Subject& subject, const Exploration& earlier, const facts::Suspicion& suspicion) {
  Exploration replayed(subject, planOf(subject, ir::Detail::SharedValues));
  const auto alike = llvm::find_if(earlier.trials.all(), [&](const Trial& trial) {
    return trial.launch.shape() == suspicion.launch.block;
  });
  if (alike == earlier.trials.all().end()) return replayed;
  // An ordinary run tells which inputs there are. Host code then refuses the values that it excludes.
  if (const Trial* ordinary = replayed.trials.run(alike->source, {}))
    replayed.trials.run(alike->source, scenarioOf(subject.kernel.program, suspicion, *ordinary));
  return replayed;
}

std::optional<Exploration> runLoopsWhole(const Subject& subject, const Exploration& earlier) {
  const auto isAboutLoop = [](const auto& cutoff) {
    return cutoff.first == exec::Cutoff::ShortenedLoop || cutoff.first == exec::Cutoff::EndlessLoop;
  };
  const auto shortened = llvm::find_if(earlier.trials.all(), [&](const Trial& trial) {
    return !trial.source.only && llvm::any_of(trial.run.cutoffs, isAboutLoop);
  });
  if (shortened == earlier.trials.all().end()) return std::nullopt;
  Scenario scenario = shortened->scenario;
  scenario.shortensLoops = false;
  for (const ir::Detail detail : {*earlier.plan->detail, ir::Detail::SharedValues}) {
    Exploration whole(subject, planOf(subject, detail));
    whole.trials.run(shortened->source, scenario);
    if (!whole.trials.lackValues() || detail == ir::Detail::SharedValues) return whole;
  }
  return std::nullopt;
}

}  // namespace smemlint::scenarios
