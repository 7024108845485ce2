#include "common.h"

namespace smemlint::rules {
namespace {

constexpr std::size_t kMaxSameCause = 10;

/// Maps certainty to severity. A rule can cap the result, and a configuration override it.
Severity severityFor(Certainty certainty) {
  switch (certainty) {
    case Certainty::Certain: return Severity::Error;
    case Certainty::Assumed: return Severity::Warning;
    case Certainty::Guessed: break;
  }
  return Severity::Note;
}

void add(Finding& finding, LocatedMessage remark) {
  if (remark.where.valid() && !llvm::is_contained(finding.related, remark))
    finding.related.push_back(std::move(remark));
}

}  // namespace

Hazards hazardsOf(const KernelFacts& kernel, Kind kind) {
  Hazards found;
  for (const Hazard& hazard : kernel.hazards) {
    if (hazard.kind == kind) found.push_back(&hazard);
  }
  std::ranges::stable_sort(found, std::greater<>(), &Hazard::certainty);
  return found;
}

Finding withOrigin(Finding finding, const Location& origin) {
  if (origin != finding.where) finding.origin = origin;
  return finding;
}

void setRoot(Finding& finding, Location anchor, std::string detail) {
  finding.root = {finding.rule, std::move(anchor), std::move(detail)};
}

Finding findingFor(const Rule& rule, const KernelFacts& kernel, facts::Doubts doubts, Location where,
                   std::string message) {
  doubts = doubts | kernel.codeDoubts;
  const Severity severity = severityFor(doubts.certainty());
  Finding finding{.rule = std::string(rule.id),
                  .severity = std::min(severity, rule.severity),
                  .where = std::move(where),
                  .message = std::move(message),
                  .kernel = kernel.kernel.name,
                  .kernelWhere = kernel.kernel.where};
  for (const facts::Doubt each : doubts.list()) {
    const facts::DoubtTraits& doubt = traitsOf(each);
    if (severityFor(doubt.limit) < rule.severity)
      finding.doubts.push_back({std::string(doubt.name), fmt::format("{}; {}", doubt.reason, doubt.remedy)});
  }
  return finding;
}

Finding findingFor(const Rule& rule, const KernelFacts& kernel, const Hazard& hazard, const Location& where,
                   std::string message) {
  if (const std::string assumed = assumptions(kernel, hazard.launchInfo); !assumed.empty())
    message += ", assuming " + assumed;
  Finding finding = findingFor(rule, kernel, hazard.doubts, where, std::move(message));
  if (hazard.witness) finding.hazard = &hazard;
  // One remedy settles all the notes of a kernel that have the same doubt.
  if (finding.severity == Severity::Note && !finding.doubts.empty())
    setRoot(finding, kernel.kernel.where, finding.doubts.front().name);
  return finding;
}

Finding findingFor(const Rule& rule, const KernelFacts& kernel, const Hazard& hazard, ir::SiteId site,
                   std::string message) {
  return withOrigin(findingFor(rule, kernel, hazard, kernel.place(site), std::move(message)),
                    kernel.site(site).where);
}

Finding findingAtLaunch(const Rule& rule, const KernelFacts& kernel, const Hazard& hazard,
                        std::string message) {
  // A launch from the configuration has no source location.
  const Location& where =
      hazard.launchInfo.launchCall.valid() ? hazard.launchInfo.launchCall : kernel.kernel.where;
  return withOrigin(findingFor(rule, kernel, hazard, where, std::move(message)), hazard.launchInfo.launch);
}

void addRelated(Finding& finding, Location where, std::string message) {
  add(finding, {std::move(where), std::move(message)});
}

void addPartner(Finding& finding, const Location& where, std::string message) {
  finding.partner = where;
  addRelated(finding, where, std::move(message));
}

void addOtherThread(Finding& finding, const KernelFacts& kernel, const Hazard& hazard, std::string message) {
  if (hazard.second.site == 0) return;
  addPartner(finding, kernel.place(hazard.second), std::move(message));
  addCalls(finding, kernel, hazard.second.site);
}

void addSameCause(Finding& finding, const Location& where, std::string message) {
  const auto shown = llvm::make_filter_range(finding.related,
                                             [](const LocatedMessage& remark) { return !remark.inLibrary; });
  if (!finding.where.startsOnLineOf(where) && llvm::range_size(shown) < kMaxSameCause &&
      llvm::none_of(shown, [&](const LocatedMessage& remark) { return remark.where.startsOnLineOf(where); }))
    addRelated(finding, where, std::move(message));
}

void addCalls(Finding& finding, const KernelFacts& kernel, ir::SiteId site) {
  const auto& frames = kernel.program().frames;
  const std::uint32_t own = kernel.frameOf(site);
  const std::uint32_t innermost = kernel.site(site).frame;
  if (innermost != own)
    add(finding, {kernel.site(site).where, fmt::format("here, in '{}'", frames[innermost].function), true});
  for (std::uint32_t frame = innermost; frame != 0; frame = frames[frame].parent) {
    add(finding, {frames[frame].call, fmt::format("in the call to '{}'", frames[frame].function),
                  frame > own || frames[frames[frame].parent].library});
  }
}

void addLaunch(Finding& finding, const LaunchDescription& launch) {
  std::string message = launch.blockAssumed
                            ? "launched here"
                            : fmt::format("launched with {} per block", blockName(launch.block));
  if (const Dim3 index = launch.blockIndex; index != Dim3{0, 0, 0})
    message += fmt::format("; seen in block ({}, {}, {})", index.x, index.y, index.z);
  addRelated(finding, launch.launchCall, std::move(message));
  if (launch.caller.valid()) addRelated(finding, launch.caller, "with the arguments of this call");
}

bool blockOutgrowsArray(const KernelFacts& kernel, const Hazard& access) {
  const ir::SharedObject& array = kernel.program().shared[access.first.object];
  const Dim3 block = access.launchInfo.block;
  const std::uint32_t thread = access.first.thread;
  // Blame the block size if this thread hits the first byte past the array and at least a quarter of the
  // block's threads come after it.
  return !array.dynamic && thread != 0 && std::cmp_equal(access.first.offset, array.size) &&
         4 * std::uint64_t{thread} <= 3 * block.volume() && (block.y > 1 || array.size % thread == 0);
}

std::string describe(const KernelFacts& kernel, const Hazard& hazard, const Event& event) {
  return fmt::format("{} {} {}", threadName(hazard.launchInfo, event), verb(event),
                     elementName(kernel, event));
}

void addAccesses(Finding& finding, const KernelFacts& kernel, const Hazard& hazard) {
  finding.flow = {
      {kernel.place(hazard.first), describe(kernel, hazard, hazard.first) + absoluteTime(kernel, hazard, 0)},
      {kernel.place(hazard.second),
       describe(kernel, hazard, hazard.second) + absoluteTime(kernel, hazard, 1)}};
  finding.partner = finding.flow.front().where;
  finding.related = {finding.flow.front()};
  finding.races = {{kernel.ownPlace(hazard.first.site), kernel.ownPlace(hazard.second.site)}};
  addCalls(finding, kernel, hazard.first.site);
  addCalls(finding, kernel, hazard.second.site);
}

Finding findingAtAccess(const Rule& rule, const KernelFacts& kernel, const Hazard& hazard,
                        std::string message, std::string help) {
  Finding finding = findingFor(rule, kernel, hazard, hazard.first.site, std::move(message));
  finding.help = std::move(help);
  addCalls(finding, kernel, hazard.first.site);
  addLaunch(finding, hazard.launchInfo);
  return finding;
}

}  // namespace smemlint::rules
