#include <map>

#include "races.h"

namespace smemlint::rules {
namespace {

std::string advise(const Finding& finding, const KernelFacts& kernel, const RaceCause& cause) {
  const Hazard& race = *cause.races.front();
  if (race.update)
    return fmt::format("update '{}' with an atomic operation such as atomicAdd",
                       arrayName(kernel, race.second));
  if (cause.gap) return "add __syncwarp() " + gapName(finding, kernel, cause);
  if (withinOneStatement(kernel, race))
    return "read into a local variable, __syncwarp(), write, and __syncwarp() again";
  return "add __syncwarp() between the two accesses; lanes have not run in lockstep since sm_70";
}

void check(const KernelFacts& kernel, std::vector<Finding>& findings) {
  // An unrolled reduction makes one assumption in many statements.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> byArrayAndCall;
  std::vector<RaceCause> merged;
  for (RaceCause& cause : raceCauses(kernel, RaceCause::Kind::Warp)) {
    const Hazard& race = *cause.races.front();
    const bool unrolled = withinOneStatement(kernel, race) || !cause.gap;
    const auto key = std::pair(race.second.object, kernel.site(race.second.site).frame);
    const std::size_t index =
        unrolled ? byArrayAndCall.try_emplace(key, merged.size()).first->second : merged.size();
    if (index == merged.size())
      merged.push_back(std::move(cause));
    else
      llvm::append_range(merged[index].races, cause.races);
  }
  for (const RaceCause& cause : merged) {
    Finding& finding = findings.emplace_back(
        raceFinding(kWarpRace, kernel, cause, "in the same warp with no __syncwarp() between"));
    finding.help = advise(finding, kernel, cause);
  }
}

}  // namespace

const Rule kWarpRace{
    .id = "warp-race",
    .summary = "lanes of one warp exchange shared data as if they ran in lockstep",
    .severity = Severity::Warning,
    .check = check,
};

}  // namespace smemlint::rules
