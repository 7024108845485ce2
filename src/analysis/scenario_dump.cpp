#include "scenario_dump.h"

#include <fmt/ranges.h>

#include "smemlint/facts/wording.h"
#include "smemlint/support/text.h"

namespace smemlint::analysis {
namespace {

std::string placeOf(const exec::ExecutionPlan* host) {
  if (host == nullptr) return "no launch";
  return fmt::format("launch at line {}", host->program.sites[launch::goalOf(*host).site].where.line);
}

std::string describe(const explore::ScenarioRun& trial) {
  const exec::Launch& launch = trial.launch;
  const Dim3 block = trial.run.blockIndex;
  std::vector<std::string> parts{placeOf(trial.origin.host), "grid " + facts::shapeName(launch.gridShape()),
                                 "block " + facts::shapeName(launch.shape()),
                                 fmt::format("blockIdx ({}, {}, {})", block.x, block.y, block.z)};
  if (launch.clusterShape().volume() > 1)
    parts.push_back("cluster " + facts::shapeName(launch.clusterShape()));
  if (launch.dynamicBytes) parts.push_back(fmt::format("{} bytes", launch.dynamicBytes->bits));
  for (const exec::InputTable::Input& input : trial.inputs) {
    if ((input.bit & (trial.run.used | launch.taint()) & exec::kInputs) != 0 && !input.name.empty() &&
        !isFloat(input.type) && input.type != ir::Type::Ptr)
      parts.push_back(fmt::format("{} = {}", input.name, input.value));
  }
  return fmt::format("{}: {}{}{}", fmt::join(parts, ", "), counted(trial.seen.hazards.size(), "hazard"),
                     trial.unmet != 0 ? ", a precondition fails" : "",
                     trial.run.cutShort ? ", cut short" : "");
}

}  // namespace

std::string dumpRuns(const explore::KernelRuns& runs, std::string_view label) {
  std::string text;
  for (const explore::ScenarioRun& trial : runs.trials.all())
    text += fmt::format("  {}: {}\n", label, describe(trial));
  return text;
}

std::string dumpCases(const ir::Program& kernel, const explore::LaunchInventory& survey) {
  std::string text;
  for (const auto [launch, host] : llvm::zip(survey.cases, survey.hosts)) {
    std::vector<std::string> parts{placeOf(host), "block " + facts::shapeName(launch.block)};
    if (launch.grid) parts.push_back("grid " + facts::shapeName(*launch.grid));
    if (launch.dynamicBytes) parts.push_back(fmt::format("{} bytes", *launch.dynamicBytes));
    for (const auto& [index, value] : launch.arguments)
      parts.push_back(fmt::format("{} = {}", kernel.params[index].name, value));
    text += fmt::format("  to prove: {}{}\n", fmt::join(parts, ", "),
                        launch.spec ? ", and the host's formula" : "");
  }
  return text;
}

}  // namespace smemlint::analysis
