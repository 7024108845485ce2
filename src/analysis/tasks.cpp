#include <llvm/ADT/STLExtras.h>

#include "smemlint/analysis/examine.h"
#include "smemlint/rules/table.h"

namespace smemlint::analysis {
namespace {

/// An instantiation's own settings win over those of its template.
UserLaunch statedLaunch(const AnalysisRequest& request, const ir::Kernel& kernel) {
  UserLaunch stated{.block = request.blockDim};
  for (const std::string& name : {kernel.plainName, kernel.configuredName}) {
    const auto found = request.launches.find(name);
    if (found == request.launches.end()) continue;
    const UserLaunch& own = found->second;
    for (const auto member : {&UserLaunch::block, &UserLaunch::grid, &UserLaunch::cluster}) {
      if (own.*member) stated.*member = own.*member;
    }
    if (own.dynamicBytes) stated.dynamicBytes = own.dynamicBytes;
    for (const auto& [parameter, value] : own.arguments) stated.arguments[parameter] = value;
  }
  return stated;
}

bool needsProfiles(const AnalysisRequest& request) {
  return request.usage || std::ranges::any_of(rules::allRules(), [&](const Rule* rule) {
           return rule->group == RuleGroup::Performance && request.rules.contains(std::string(rule->id));
         });
}

}  // namespace

std::vector<KernelTask> tasksFor(const AnalysisRequest& request, const ir::Kernel& kernel) {
  KernelTask common{.target = Architecture::named(request.parse.target()),
                    .stated = statedLaunch(request, kernel),
                    .unknownMacro = request.unknownMacro,
                    .profiles = needsProfiles(request),
                    .proves = request.proves,
                    .followsGlobal = request.rules.contains("global-race"),
                    .dumpsScenarios = request.dumpScenarios};
  std::set<std::pair<std::optional<Dim3>, std::optional<std::uint32_t>>> launches;
  for (const EmbeddedKernelUse& use : request.outerUses) {
    if (!use.kernel.empty() && use.kernel != kernel.plainName && use.kernel != kernel.configuredName)
      continue;
    llvm::append_range(common.outerLedger, use.ledger);
    for (const auto& [where, block, dynamicBytes] : use.launches) {
      launches.emplace(block ? block : common.stated.block,
                       dynamicBytes ? dynamicBytes : common.stated.dynamicBytes);
      if (!block && !common.stated.block)
        common.outerLedger.push_back(
            {ir::LedgerKind::UnfollowedLaunch, where, "the block of this launch is known only at run time"});
    }
  }
  if (launches.empty()) return {common};
  std::vector<KernelTask> tasks;
  for (const auto& launch : launches) {
    UserLaunch& stated = tasks.emplace_back(common).stated;
    std::tie(stated.block, stated.dynamicBytes) = launch;
  }
  return tasks;
}

}  // namespace smemlint::analysis
