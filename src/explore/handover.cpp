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

Scenario scenarioOf(const ir::Program& program, const facts::Suspicion& suspicion,
                    llvm::ArrayRef<Inputs::Input> inputs) {
  std::map<std::string, std::int64_t> byName;
  for (const auto& [index, value] : suspicion.launch.arguments) byName[program.params[index].name] = value;
  for (const auto [axis, index] : llvm::zip(std::string_view("xyz"), suspicion.blockIndex)) {
    if (index == 0) continue;
    byName[std::string("blockIdx.") + axis] = index;
    byName[std::string("gridDim.") + axis] = index + 1;
  }
  Scenario scenario;
  for (const Inputs::Input& input : inputs) {
    if (byName.contains(input.name)) scenario.values[input.key] = byName.at(input.name);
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
  const ir::Slicer slicer(kernel.program);
  const Plan plan(kernel.program, slicer.pointsTo(), slicer.kernel(ir::Detail::SharedValues));
  Trials trials(kernel, plan, /*thrift=*/1);
  const Source source{.shape = suspicion.launch.block, .shapeAssumed = true};
  // An ordinary run tells which inputs there are.
  if (const Trial* ordinary = trials.run(source, {}))
    trials.run(source, scenarioOf(kernel.program, suspicion, ordinary->inputs));
  for (Judgement& judgement : judge(plan, trials.all())) {
    using enum facts::Hazard::Kind;
    if (judgement.trial->doubted != 0 ||
        (judgement.hazard.kind != Race && judgement.hazard.kind != Divergence))
      continue;
    judgement.hazard.certainty = facts::Certainty::Guessed;
    facts.hazards.push_back(std::move(judgement.hazard));
  }
  return facts;
}

}  // namespace smemlint::explore
