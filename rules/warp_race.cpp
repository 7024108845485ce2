#include <llvm/ADT/MapVector.h>

#include "races.h"

namespace smemlint::rules {
namespace {

std::string advise(const Finding& finding, const KernelFacts& kernel, const RaceCause& cause) {
  const Hazard& race = *cause.races.front();
  if (race.update)
    return fmt::format("update '{}' with an atomic operation such as atomicAdd",
                       arrayName(kernel, race.second));
  if (cause.gap)
    return "add __syncwarp() " + gapName(finding, kernel, cause) +
           (llvm::all_of(cause.races,
                         [&](const Hazard* other) { return other->second.site == race.second.site; })
                ? ""
                : ", and wherever else a lane goes on to an element that another has used");
  if (withinOneStatement(kernel, race))
    return "read into a local variable, __syncwarp(), write, and __syncwarp() again";
  return "add __syncwarp() between the two accesses; lanes have not run in lockstep since sm_70";
}

/// A key shared by the warp races on one array, in one function, before the same block barrier. One fix cures
/// them.
std::pair<Location, std::string> stretchOf(const KernelFacts& kernel, const Hazard& race) {
  const ir::Program& program = kernel.program();
  const std::uint32_t frame = kernel.frameOf(race.second.site);
  const auto end = llvm::find_if(program.code, [&](const ir::Instr& instr) {
    const ir::Site& site = kernel.site(instr.site);
    return instr.op == ir::Op::Barrier && site.frame == frame &&
           site.statement > kernel.statementOf(race.second);
  });
  return {program.shared[race.second.object].where,
          fmt::format("{} {} {}", facts::withoutTemplateArguments(program.frames[frame].function),
                      end != program.code.end() ? kernel.site(end->site).where.line : 0, race.update)};
}

void check(const KernelFacts& kernel, Findings& findings) {
  using Key = std::pair<Location, std::string>;
  llvm::MapVector<Key, RaceCause, std::map<Key, unsigned>> merged;
  for (const RaceCause& cause : raceCauses(kernel, RaceCause::Kind::Warp)) {
    const auto [known, isNew] = merged.try_emplace(stretchOf(kernel, *cause.races.front()), cause);
    if (!isNew) llvm::append_range(known->second.races, cause.races);
  }
  for (const auto& [stretch, cause] : merged) {
    Finding& finding = findings.emplace_back(
        raceFinding(kWarpRace, kernel, cause, "in the same warp with no __syncwarp() between"));
    finding.help = advise(finding, kernel, cause);
    if (!finding.root) setRoot(finding, stretch.first, stretch.second);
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
