#include <bit>

#include "common.h"

namespace smemlint::rules {
namespace {

/// `lane 3`, `lanes 0-7 and 16-23`
std::string laneNames(std::uint32_t lanes) {
  std::vector<std::uint32_t> numbers;
  for (std::uint32_t rest = lanes; rest != 0; rest &= rest - 1) numbers.push_back(std::countr_zero(rest));
  return (numbers.size() == 1 ? "lane " : "lanes ") + facts::rangesOf(numbers);
}

Finding callerOutside(const KernelFacts& kernel, const Hazard& hazard) {
  return findingAtAccess(
      kWarpMask, kernel, hazard,
      fmt::format("{} calls this with the mask {:#010x}, which leaves out the calling {}{}",
                  firstThread(hazard), hazard.mask, laneNames(hazard.lanes), whenDataDiffer(hazard)),
      "keep the lanes outside the mask away from the call, or give each group of lanes its own mask, shifted "
      "to its place in the warp");
}

Finding lanesNeverCome(const KernelFacts& kernel, const Hazard& hazard) {
  const Location& call = kernel.place(hazard.first);
  const Location& other = kernel.place(hazard.second);
  const std::string absentee = secondThread(hazard);
  const bool otherMask = hazard.first.site == hazard.second.site;
  Finding finding = findingAtAccess(
      kWarpMask, kernel, hazard,
      fmt::format("{} waits here for {} of the mask {:#010x}, but {} {}{}", firstThread(hazard),
                  laneNames(hazard.lanes), hazard.mask, absentee,
                  otherMask ? "gives another mask" : "waits at " + lineName(other, call),
                  whenDataDiffer(hazard)),
      otherMask ? "give all lanes that a mask names that same mask"
      : kernel.program().statements[kernel.site(hazard.cause).statement].loop
          ? "give the lanes of a warp the same number of iterations, and guard only the work inside the loop"
      : kernel.site(hazard.first.site).library
          ? "let all threads of the group make the call, with a neutral value in those that have no work"
          : "let all lanes of the mask make the call, or take the mask from a __ballot_sync of the "
            "condition, before the branch");
  if (!otherMask) addPartner(finding, other, absentee + " waits here");
  return finding;
}

Finding absentSource(const KernelFacts& kernel, const Hazard& hazard) {
  const unsigned lane = hazard.second.thread % kWarpSize;
  const bool exists = hazard.second.thread < hazard.launchInfo.block.volume();
  const bool named = (hazard.mask >> lane & 1) != 0;
  const std::string cause =
      !exists ? fmt::format("a block of {} does not have", blockName(hazard.launchInfo.block))
      : named ? "exits without this call"
              : fmt::format("the mask {:#010x} leaves out", hazard.mask);
  const std::string others =
      std::has_single_bit(hazard.lanes) ? "" : fmt::format(" ({} are absent)", laneNames(hazard.lanes));
  return findingAtAccess(
      kWarpMask, kernel, hazard,
      fmt::format("{} takes a value from lane {}, which {}{}, and an undefined value reaches a result{}",
                  firstThread(hazard), lane, cause, others, whenDataDiffer(hazard)),
      exists && named ? "let all lanes make the call, before any branch or return, with a neutral value in "
                        "those that have no work"
      : exists ? "use the result only where the source lane is in the mask; for groups of a fixed size, pass "
                 "that as the width"
      : !kernel.program().statedShapes.empty()
          ? "launch the kernel with the block shape in the collective's template arguments"
          : "launch whole warps, or use the result only where the source lane exists");
}

Finding partialTeam(const KernelFacts& kernel, const Hazard& hazard) {
  const bool ofWarp = hazard.kind == Kind::PartialWarp;
  const bool exists = hazard.second.thread < hazard.launchInfo.block.volume();
  const Location& call = kernel.place(hazard.first);
  const Location& other = kernel.place(hazard.second);
  const std::string absentee = secondThread(hazard);
  const std::string cause =
      !exists          ? fmt::format("a block of {} ends within it", blockName(hazard.launchInfo.block))
      : !other.valid() ? absentee + " exits without it"
      : other == call  ? absentee + " comes to it through another call"
                       : fmt::format("{} waits at {}", absentee, lineName(other, call));
  Finding finding = findingAtAccess(
      kWarpMask, kernel, hazard,
      fmt::format("{} runs an instruction that needs its whole {}, but {}{}", firstThread(hazard),
                  ofWarp ? "warp" : "warpgroup", cause, whenDataDiffer(hazard)),
      !exists ? (ofWarp ? "launch a multiple of 32 threads"
                        : "let only whole warpgroups run it; each is 128 threads, from a multiple of 128")
      : ofWarp
          ? "let all 32 lanes run it together, and guard only their loads and stores"
          : "let all four warps of a warpgroup run it; each warpgroup starts at a multiple of 128 threads");
  if (other != call) addPartner(finding, other, absentee + " waits here");
  return finding;
}

/// Reports each wrong mask or branch once, at the first call that it breaks.
void check(const KernelFacts& kernel, Findings& findings) {
  std::set<Location> places;
  for (const auto& [kind, describeFault] :
       {std::pair(Kind::OutsideMask, &callerOutside), std::pair(Kind::LanesNeverCome, &lanesNeverCome),
        std::pair(Kind::PartialWarp, &partialTeam), std::pair(Kind::PartialWarpgroup, &partialTeam),
        std::pair(Kind::AbsentSource, &absentSource)}) {
    std::set<std::pair<Location, std::uint32_t>> causes;
    for (const Hazard* hazard : hazardsOf(kernel, kind)) {
      const Location& cause = kernel.place(hazard->cause);
      if (!places.insert(kernel.place(hazard->first)).second || !causes.emplace(cause, hazard->mask).second)
        continue;
      Finding& finding = findings.emplace_back(describeFault(kernel, *hazard));
      addRelated(finding, cause,
                 kind == Kind::PartialWarpgroup ? "the threads part ways here" : "the lanes part ways here");
    }
  }
}

}  // namespace

const Rule kWarpMask{
    .id = "warp-mask",
    .summary = "the mask of a warp collective does not match the lanes that take part",
    .severity = Severity::Error,
    .check = check,
};

}  // namespace smemlint::rules
