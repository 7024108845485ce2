#include <fmt/ranges.h>

#include "common.h"

namespace smemlint::rules {
namespace {

Finding describeAccess(const KernelFacts& kernel, const Hazard& access) {
  const ir::SharedObject& object = kernel.program().shared[access.first.object];
  const std::string bounds = object.dynamic ? "the dynamic buffer"
                             : object.layout.extents.empty()
                                 ? "its " + byteCount(object.size)
                                 : fmt::format("its {} elements", fmt::join(object.layout.extents, "x"));
  Finding finding =
      findingAtAccess(kSharedOutOfBounds, kernel, access,
                      fmt::format("{}{}, outside {}", describe(kernel, access, access.first),
                                  absoluteTime(kernel, access, 0), bounds),
                      access.first.offset < 0 ? "guard the access, or shift the index"
                                              : fmt::format("enlarge '{}' or guard the access", object.name));
  addRelated(finding, object.where, fmt::format("'{}' is declared here", object.name));
  return finding;
}

auto launchOf(const Hazard& access) { return std::tie(access.launchInfo.launch, access.launchInfo.block); }

/// Attributes the finding to a block that is too large. `firsts` has one overrun per array.
void blameLaunch(Finding& finding, const KernelFacts& kernel, const Hazard& access, const Hazards& firsts) {
  std::vector<std::string> names;
  for (const Hazard* other : firsts) {
    if (blockOutgrowsArray(kernel, *other) && launchOf(*other) == launchOf(access))
      names.push_back(fmt::format("'{}'", arrayName(kernel, other->first)));
  }
  const LaunchDescription& launch = access.launchInfo;
  if (names.size() == 1 && !launch.launch.valid()) return;
  setRoot(finding, launch.launch.valid() ? launch.launch : kernel.kernel.where, kernel.kernel.plainName);
  finding.help =
      fmt::format("blocks of {} are too large for {}: launch smaller ones{}, or enlarge the array{}",
                  blockName(launch.block), facts::listed(names),
                  launch.launch.valid() ? " at " + lineName(launch.launchCall, finding.where) : "",
                  names.size() > 1 ? "s" : "");
}

void check(const KernelFacts& kernel, Findings& findings) {
  const Hazards accesses = hazardsOf(kernel, Kind::OutOfBounds);
  std::set<std::uint32_t> arrays;
  Hazards firsts;
  llvm::copy_if(accesses, std::back_inserter(firsts),
                [&](const Hazard* access) { return arrays.insert(access->first.object).second; });
  for (const Hazard* first : firsts) {
    Finding& finding = findings.emplace_back(describeAccess(kernel, *first));
    if (blockOutgrowsArray(kernel, *first)) blameLaunch(finding, kernel, *first, firsts);
    for (const Hazard* other : accesses) {
      if (!finding.root && other->first.object == first->first.object &&
          other->certainty() == first->certainty())
        addSameCause(finding, kernel.place(other->first),
                     describe(kernel, *other, other->first) + ", outside it too");
    }
  }
}

}  // namespace

const Rule kSharedOutOfBounds{
    .id = "shared-out-of-bounds",
    .summary = "an index lies outside a shared array",
    .severity = Severity::Error,
    .check = check,
};

}  // namespace smemlint::rules
