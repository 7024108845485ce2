#include "handover.h"

#include "judge.h"
#include "smemlint/explore/explore.h"
#include "smemlint/ir/slice.h"

namespace smemlint::explore {
namespace {

facts::LaunchCase caseOf(const ir::Program& program, const Launch& launch) {
  facts::LaunchCase found{launch.shape()};
  if (launch.arguments.size() != program.params.size()) return found;
  for (const auto [index, word, type] : llvm::enumerate(launch.arguments, launch.argumentTypes)) {
    if (word.taint == 0 && !isFloat(type) && type != ir::Type::Ptr) found.arguments[index] = word.bits;
  }
  return found;
}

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

std::vector<facts::LaunchCase> launchCasesOf(const ir::Program& program, const std::deque<Trial>& trials) {
  llvm::MapVector<std::tuple<const Plan*, unsigned, unsigned, unsigned>, facts::LaunchCase> cases;
  for (const Trial& trial : trials) {
    const facts::LaunchCase latest = caseOf(program, trial.launch);
    const auto entry =
        cases.try_emplace({trial.source.host, latest.block.x, latest.block.y, latest.block.z}, latest).first;
    std::erase_if(entry->second.arguments,
                  [&](const auto& argument) { return !llvm::is_contained(latest.arguments, argument); });
  }
  return {llvm::make_second_range(cases).begin(), llvm::make_second_range(cases).end()};
}

facts::KernelFacts Explorer::replay(const ir::Kernel& kernel, const facts::Suspicion& suspicion) const {
  facts::KernelFacts facts{kernel, target_};
  const auto source = sources_->find(suspicion.launch.block);
  if (source == sources_->end()) return facts;
  const ir::Slicer slicer(kernel.program);
  const Plan plan(kernel.program, slicer.pointsTo(), slicer.kernel(ir::Detail::SharedValues));
  Trials trials(kernel, plan, {});

  // An ordinary run tells which inputs there are. Host code then refuses the values that it excludes.
  if (const Trial* ordinary = trials.run(source->second, {}))
    trials.run(source->second, scenarioOf(kernel.program, suspicion, *ordinary));
  for (Judgement& judgement : judge(plan, trials.all())) {
    using enum facts::Hazard::Kind;
    if (judgement.trial->doubted != 0 ||
        (judgement.hazard.kind != Race && judgement.hazard.kind != Divergence))
      continue;
    judgement.hazard.certainty = facts::Certainty::Guessed;
    facts.hazards.push_back(std::move(judgement.hazard));
    // One assertion would rule out the rest as well.
    break;
  }
  return facts;
}

}  // namespace smemlint::explore
