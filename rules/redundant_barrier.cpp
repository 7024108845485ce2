#include "common.h"
#include "smemlint/facts/idle_barriers.h"

namespace smemlint::rules {
namespace {

void check(const KernelFacts& kernel, std::vector<Finding>& findings) {
  // The callers of a device function are out of sight, and divergent barriers do not pair up as written.
  if (!kernel.usesShared || kernel.kernel.deviceFunction || !kernel.gaps.empty() ||
      !hazardsOf(kernel, Hazard::Kind::Divergence).empty())
    return;
  const bool isInstantiation = kernel.kernel.name.ends_with('>');
  for (const ir::SiteId barrier : facts::idleBarriers(kernel.program())) {
    findings.push_back(
        {.rule = std::string(kRedundantBarrier.id),
         .severity = Severity::Note,
         .where = kernel.site(barrier).where,
         .message = fmt::format("this barrier orders no shared or global access in '{}'", kernel.kernel.name),
         .help = isInstantiation ? "remove it, unless other template arguments need it" : "remove it",
         .kernel = kernel.kernel.name});
  }
}

}  // namespace

const Rule kRedundantBarrier{
    .id = "redundant-barrier",
    .summary = "a barrier orders no shared or global access",
    .severity = Severity::Note,
    .group = Group::Performance,
    .check = check,
};

}  // namespace smemlint::rules
