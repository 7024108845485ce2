#include <fmt/ranges.h>

#include <set>

#include "common.h"

namespace smemlint::rules {
namespace {

Finding describeStray(const KernelFacts& kernel, const Hazard& stray) {
  const ir::SharedObject& object = kernel.program().shared[stray.first.object];
  const std::string bounds = object.dynamic ? "the dynamic buffer"
                             : object.layout.extents.empty()
                                 ? "its " + facts::byteCount(object.size)
                                 : fmt::format("its {} elements", fmt::join(object.layout.extents, "x"));
  Finding finding =
      findingAtAccess(kSharedOutOfBounds, kernel, stray,
                      fmt::format("{}{}, outside {}", describe(kernel, stray, stray.first),
                                  absoluteTime(kernel, stray, 0), bounds),
                      stray.first.offset < 0 ? "guard the access, or shift the index"
                                             : fmt::format("enlarge '{}' or guard the access", object.name));
  addRelated(finding, object.where, fmt::format("'{}' is declared here", object.name));
  return finding;
}

auto launchOf(const Hazard& stray) { return std::tie(stray.launchInfo.launch, stray.launchInfo.block); }

/// `firsts` has one access for each array.
void blameLaunch(Finding& finding, const KernelFacts& kernel, const Hazard& stray,
                 const std::vector<const Hazard*>& firsts) {
  std::vector<std::string> names;
  for (const Hazard* other : firsts) {
    if (blockOutgrowsArray(kernel, *other) && launchOf(*other) == launchOf(stray))
      names.push_back(fmt::format("'{}'", arrayName(kernel, other->first)));
  }
  const facts::LaunchDescription& launchInfo = stray.launchInfo;
  if (names.size() == 1 && !launchInfo.launch.valid()) return;
  setRoot(finding, launchInfo.launch.valid() ? launchInfo.launch : kernel.kernel.where,
          kernel.kernel.plainName);
  finding.help = fmt::format(
      "blocks of {} are too large for {}: launch smaller ones{}, or enlarge the array{}",
      facts::blockName(launchInfo.block), facts::listed(names),
      launchInfo.launch.valid() ? " at " + facts::lineName(launchInfo.launchCall, finding.where) : "",
      names.size() > 1 ? "s" : "");
}

void check(const KernelFacts& kernel, std::vector<Finding>& findings) {
  const std::vector<const Hazard*> strays = hazardsOf(kernel, Hazard::Kind::OutOfBounds);
  std::set<std::uint32_t> arrays;
  std::vector<const Hazard*> firsts;
  llvm::copy_if(strays, std::back_inserter(firsts),
                [&](const Hazard* stray) { return arrays.insert(stray->first.object).second; });
  for (const Hazard* first : firsts) {
    Finding& finding = findings.emplace_back(describeStray(kernel, *first));
    if (blockOutgrowsArray(kernel, *first)) blameLaunch(finding, kernel, *first, firsts);
    for (const Hazard* other : strays) {
      if (!finding.root && other->first.object == first->first.object &&
          other->certainty() == first->certainty())
        addSameCause(finding, kernel.place(other->first.site),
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
