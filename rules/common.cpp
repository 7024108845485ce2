#include "common.h"

namespace smemlint::rules {

std::vector<const Hazard*> hazardsOf(const KernelFacts& kernel, Hazard::Kind kind) {
  std::vector<const Hazard*> found;
  for (const Hazard& hazard : kernel.hazards) {
    if (hazard.kind == kind) found.push_back(&hazard);
  }
  std::ranges::stable_sort(found, std::greater<>(), &Hazard::certainty);
  return found;
}

Finding findingFor(const Rule& rule, const KernelFacts& kernel, const facts::Doubt* doubt, Location where,
                   std::string message) {
  const facts::Certainty certainty = certaintyUnder(doubt);
  const Severity severity = certainty == facts::Certainty::Certain   ? Severity::Error
                            : certainty == facts::Certainty::Assumed ? Severity::Warning
                                                                     : Severity::Note;
  Finding finding{.rule = std::string(rule.id),
                  .severity = std::min(severity, rule.severity),
                  .where = std::move(where),
                  .message = std::move(message),
                  .kernel = kernel.kernel.name,
                  .kernelWhere = kernel.kernel.where};
  if (severity < rule.severity)
    finding.doubt = {std::string(doubt->name), fmt::format("{}; {}", doubt->reason, doubt->remedy)};
  return finding;
}

Finding findingFor(const Rule& rule, const KernelFacts& kernel, const Hazard& hazard, Location where,
                   std::string message) {
  if (const std::string assumed = assumptions(kernel, hazard.setting); !assumed.empty())
    message += ", assuming " + assumed;
  return findingFor(rule, kernel, hazard.doubt, std::move(where), std::move(message));
}

void addRelated(Finding& finding, Location where, std::string message) {
  Remark remark{std::move(where), std::move(message)};
  if (remark.where.valid() && !llvm::is_contained(finding.related, remark))
    finding.related.push_back(std::move(remark));
}

void addCalls(Finding& finding, const KernelFacts& kernel, ir::SiteId site) {
  const auto& frames = kernel.program().frames;
  for (std::uint32_t frame = kernel.site(site).frame; frame != 0; frame = frames[frame].parent)
    addRelated(finding, frames[frame].call, fmt::format("in the call to '{}'", frames[frame].function));
}

void addLaunch(Finding& finding, const facts::Setting& setting) {
  std::string message = setting.blockAssumed
                            ? "launched here"
                            : fmt::format("launched with {} per block", facts::blockName(setting.block));
  if (const Dim3 index = setting.blockIndex; index != Dim3{0, 0, 0})
    message += fmt::format("; seen in block ({}, {}, {})", index.x, index.y, index.z);
  addRelated(finding, setting.launch, std::move(message));
}

std::string describe(const KernelFacts& kernel, const Hazard& hazard, const Event& event) {
  return fmt::format("{} {} {}", threadName(hazard.setting, event), verb(event), elementName(kernel, event));
}

Finding findingAtAccess(const Rule& rule, const KernelFacts& kernel, const Hazard& hazard,
                        std::string message, std::string help) {
  Finding finding =
      findingFor(rule, kernel, hazard, kernel.site(hazard.first.site).where, std::move(message));
  finding.help = std::move(help);
  addCalls(finding, kernel, hazard.first.site);
  addLaunch(finding, hazard.setting);
  return finding;
}

}  // namespace smemlint::rules
