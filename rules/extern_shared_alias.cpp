#include "common.h"

namespace smemlint::rules {
namespace {

std::string message(const KernelFacts& kernel, const Hazard& hazard) {
  const std::string earlier = elementName(kernel, hazard.first);
  const std::string line = lineName(kernel.place(hazard.first), kernel.place(hazard.second));
  const char* fate = hazard.kind == Kind::CrossRead ? ""
                     : hazard.cause != 0            ? " and still needed"
                                                    : " and not yet read";
  return fmt::format("{}, the same bytes as {}, written at {}{}", describe(kernel, hazard, hazard.second),
                     earlier, line, fate);
}

std::string advise(const KernelFacts& kernel, const Hazard& hazard) {
  const std::string& first = arrayName(kernel, hazard.first);
  const std::string& second = arrayName(kernel, hazard.second);
  if (hazard.first.viewOffset == hazard.second.viewOffset) {
    return fmt::format(
        "every extern __shared__ array starts at the same address; declare one buffer and carve '{}' and "
        "'{}' from it, the more strictly aligned first",
        first, second);
  }
  const bool ascending = hazard.first.viewOffset < hazard.second.viewOffset;
  return fmt::format(
      "'{}' starts {} into '{}', which is longer; move it past the end, and mind bytes against elements",
      ascending ? second : first, byteCount(std::abs(hazard.second.viewOffset - hazard.first.viewOffset)),
      ascending ? first : second);
}

/// One repair for all overlapping arrays, since moving just one could make it overlap the next.
repair::SplitDynamicBuffer separation(const KernelFacts& kernel) {
  std::map<Location, std::int64_t> offsets;
  for (const Hazard* hazard : hazardsOf(kernel, Kind::Overwritten)) {
    for (const Event* event : {&hazard->first, &hazard->second}) {
      if (event->view != kNoView)
        offsets.emplace(kernel.program().views[event->view].where, event->viewOffset);
    }
  }
  repair::SplitDynamicBuffer carve;
  for (const auto& [declaration, offset] : offsets) carve.parts.push_back({declaration, offset});
  return carve;
}

Finding describeAlias(const KernelFacts& kernel, const Hazard& hazard) {
  Finding finding =
      findingFor(kExternSharedAlias, kernel, hazard, hazard.second.site, message(kernel, hazard));
  finding.help = advise(kernel, hazard);
  // Code that reads one array's data through another may rely on the aliasing, so it gets no repair.
  if (hazard.kind == Kind::Overwritten) finding.repairs = {separation(kernel)};
  addAccesses(finding, kernel, hazard);
  if (hazard.cause != 0) {
    finding.flow.push_back({kernel.place(hazard.cause), elementName(kernel, hazard.first) + " is read back"});
    addRelated(finding, finding.flow.back().where, finding.flow.back().message);
  }
  for (const Event* event : {&hazard.first, &hazard.second}) {
    addRelated(finding, kernel.program().views[event->view].where,
               fmt::format("'{}' starts at byte {} of the dynamic buffer", arrayName(kernel, *event),
                           event->viewOffset));
  }
  return finding;
}

void check(const KernelFacts& kernel, Findings& findings) {
  Hazards hazards = hazardsOf(kernel, Kind::Overwritten);
  llvm::append_range(hazards, hazardsOf(kernel, Kind::CrossRead));
  std::ranges::stable_partition(hazards, [](const Hazard* hazard) { return !hazard->isGuessed(); });
  // Report an overlap only if it involves an array that is not yet reported.
  std::set<Location> blamed;
  for (const Hazard* hazard : hazards) {
    if (hazard->first.view == kNoView || hazard->second.view == kNoView) continue;
    const bool firstIsNew = blamed.insert(kernel.program().views[hazard->first.view].where).second;
    const bool secondIsNew = blamed.insert(kernel.program().views[hazard->second.view].where).second;
    if (firstIsNew || secondIsNew) findings.push_back(describeAlias(kernel, *hazard));
  }
}

}  // namespace

const Rule kExternSharedAlias{
    .id = "extern-shared-alias",
    .summary = "two names for the dynamic buffer are used as if they were separate arrays",
    .severity = Severity::Error,
    .check = check,
};

}  // namespace smemlint::rules
