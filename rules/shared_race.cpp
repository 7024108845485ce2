#include "races.h"

namespace smemlint::rules {
namespace {

std::string advise(const Finding& finding, const KernelFacts& kernel, const RaceCause& cause) {
  const Hazard& race = *cause.races.front();
  const std::string& array = arrayName(kernel, race.second);
  if (race.update)
    return fmt::format(
        "update '{}' with an atomic operation such as atomicAdd, or give each thread its own element", array);
  if (race.first.block != race.second.block)
    return "add cluster.sync() between the two accesses; __syncthreads() orders only the threads of one "
           "block";
  if (cause.gap) return "add __syncthreads() " + gapName(finding, kernel, cause);
  if (const ir::SiteId loop = loopBetween(kernel, race); loop != 0)
    return fmt::format(
        "add __syncthreads() at the end of the body of the loop at {}, where the whole block arrives",
        lineName(kernel.site(loop).where, finding.where));
  const std::set<Dim3>& shapes = kernel.program().statedShapes;
  if (isWithinCollective(kernel, race) && shapes.empty())
    return "give each warp its own storage for the collective";
  if (isWithinCollective(kernel, race) && !shapes.contains(race.launchInfo.block))
    return "launch the kernel with the block shape in the collective's template arguments";
  if (kernel.site(race.second.site).collective)
    return "add __syncthreads() between the uses, or give each its own storage";
  if (race.first.site == race.second.site && elementName(kernel, race.second) == array)
    return fmt::format("let only one thread write '{}', as under a test of threadIdx", array);
  if (race.first.site == race.second.site)
    return fmt::format(
        "let one thread write each element of '{}', or separate the rounds with __syncthreads()", array);
  if (withinOneStatement(kernel, race))
    return "read into a local variable, then __syncthreads() where the whole block arrives, then write";
  return fmt::format(
      "add __syncthreads() between {} and {}, outside the branches that only some threads take",
      lineName(kernel.place(race.first), finding.where), lineName(finding.where, finding.where));
}

void check(const KernelFacts& kernel, Findings& findings) {
  for (const RaceCause& cause : raceCauses(kernel, RaceCause::Kind::Block)) {
    Finding& finding =
        findings.emplace_back(raceFinding(kSharedRace, kernel, cause, "with no barrier between"));
    finding.help = advise(finding, kernel, cause);
  }
}

}  // namespace

const Rule kSharedRace{
    .id = "shared-race",
    .summary = "two threads touch the same shared byte with no barrier between",
    .severity = Severity::Error,
    .check = check,
};

}  // namespace smemlint::rules
