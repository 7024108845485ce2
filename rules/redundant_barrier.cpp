#include "common.h"
#include "idle_barriers.h"

namespace smemlint::rules {
namespace {

void check(const KernelFacts& kernel, std::vector<Finding>& findings) {
  // The callers of a device function are out of sight, and divergent barriers do not pair up as written.
  if (!kernel.usesShared || kernel.kernel.deviceFunction || kernel.hasGaps() ||
      !hazardsOf(kernel, Hazard::Kind::Divergence).empty())
    return;
  const bool isInstantiation = kernel.kernel.name.ends_with('>');
  for (const ir::SiteId barrier : idleBarriers(kernel.program())) {
    Finding& finding = findings.emplace_back(findingFor(
        kRedundantBarrier, kernel, nullptr, kernel.place(barrier),
        fmt::format("this barrier orders no shared or global access in '{}'", kernel.kernel.name)));
    finding.help = isInstantiation ? "remove it, unless other template arguments need it" : "remove it";
  }
}

}  // namespace

const Rule kRedundantBarrier{
    .id = "redundant-barrier",
    .summary = "a barrier orders no shared or global access",
    .severity = Severity::Note,
    .group = RuleGroup::Performance,
    .check = check,
};

}  // namespace smemlint::rules
