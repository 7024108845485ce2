#include "common.h"

namespace smemlint::rules {
namespace {

void check(const KernelFacts& kernel, Findings& findings) {
  std::set<std::pair<std::uint32_t, std::uint32_t>> reported;
  for (const Hazard* hazard : hazardsOf(kernel, Kind::Misaligned)) {
    const Event& access = hazard->first;
    if (!reported.insert({access.object, access.view}).second) continue;
    if (hazard->extent != 0) {
      findings.push_back(findingAtAccess(
          kMisalignedShared, kernel, *hazard,
          fmt::format("{} in a bulk copy of {} bytes, which must be a multiple of 16",
                      describe(kernel, *hazard, access), hazard->extent),
          "pad the array and its source to a multiple of 16 bytes, or copy the rest element by element"));
      continue;
    }
    const std::uint32_t align = kernel.site(access.site).align;
    const bool carved = access.viewOffset % align != 0;
    Finding& finding = findings.emplace_back(findingAtAccess(
        kMisalignedShared, kernel, *hazard,
        fmt::format("{} at byte {} with a type that must be aligned to {} bytes",
                    describe(kernel, *hazard, access), access.offset, align),
        carved ? fmt::format("carve the most strictly aligned part first, or round the offset of '{}' up to "
                             "a multiple of {}",
                             arrayName(kernel, access), align)
               : fmt::format("make every row and index a multiple of {} bytes, or access single elements",
                             align)));
    if (carved) {
      addRelated(finding, kernel.program().views[access.view].where,
                 fmt::format("'{}' starts at byte {}", arrayName(kernel, access), access.viewOffset));
    }
  }
}

}  // namespace

const Rule kMisalignedShared{
    .id = "misaligned-shared",
    .summary = "a shared access breaks the alignment of its type",
    .severity = Severity::Error,
    .check = check,
};

}  // namespace smemlint::rules
