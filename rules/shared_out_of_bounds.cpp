#include <fmt/ranges.h>

#include <set>

#include "common.h"

namespace smemlint::rules {
namespace {

void check(const KernelFacts& kernel, std::vector<Finding>& findings) {
  std::set<std::uint32_t> reported;
  for (const Hazard* hazard : hazardsOf(kernel, Hazard::Kind::OutOfBounds)) {
    if (!reported.insert(hazard->first.object).second) continue;
    const ir::SharedObject& object = kernel.program().shared[hazard->first.object];
    const std::string bounds = object.dynamic ? "the dynamic buffer"
                               : object.layout.extents.empty()
                                   ? "its " + facts::byteCount(object.size)
                                   : fmt::format("its {} elements", fmt::join(object.layout.extents, "x"));
    Finding& finding = findings.emplace_back(findingAtAccess(
        kSharedOutOfBounds, kernel, *hazard,
        fmt::format("{}, outside {}", describe(kernel, *hazard, hazard->first), bounds),
        hazard->first.offset < 0 ? "guard the access, or shift the index"
                                 : fmt::format("enlarge '{}' or guard the access", object.name)));
    addRelated(finding, object.where, fmt::format("'{}' is declared here", object.name));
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
