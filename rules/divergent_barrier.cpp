#include "races.h"

namespace smemlint::rules {
namespace {

bool isInCall(const KernelFacts& kernel, const Hazard& hazard) {
  const ir::Site& barrier = kernel.site(hazard.first.site);
  return (barrier.library && !llvm::StringRef(barrier.text).contains("sync")) ||
         kernel.frameOf(hazard.first.site) != barrier.frame;
}

Finding describeDivergence(const KernelFacts& kernel, const Hazard& hazard) {
  const Location& barrier = kernel.place(hazard.first);
  const Location& other = kernel.place(hazard.second);
  const std::string waiter = firstThread(hazard);
  const std::string absentee = secondThread(hazard);
  const std::string elsewhere = !other.valid()     ? "runs to the end without it"
                                : other == barrier ? "reaches it through another call"
                                                   : "waits at the one at " + lineName(other, barrier);
  const bool mayWork = hazard.doubts.has(facts::Doubt::RunsOffTheEnd);
  Finding finding = findingFor(
      kDivergentBarrier, kernel, hazard, hazard.first.site,
      fmt::format(
          "{} waits at {}{}, but {} {}{}{}", waiter,
          isInCall(kernel, hazard) ? "a barrier in this call" : "this barrier",
          absoluteTime(kernel, hazard, 0), absentee, elsewhere, whenDataDiffer(hazard),
          mayWork
              ? " (undefined, though it may work today, since GPUs do not wait for threads that have exited)"
              : ""));

  const LocatedMessage split{kernel.place(hazard.cause),
                             fmt::format("{} and {} part ways here", waiter, absentee)};
  addPartner(finding, split.where, split.message);
  finding.flow = finding.related;
  finding.flow.push_back({barrier, waiter + " waits"});
  if (other.valid() && other != barrier) addRelated(finding, other, absentee + " waits here");
  addCalls(finding, kernel, hazard.first.site);
  addCalls(finding, kernel, hazard.second.site);
  for (const Hazard* race : hazardsOf(kernel, Kind::Race)) {
    if (followsFrom(kernel, *race, hazard))
      addSameCause(finding, kernel.place(race->second),
                   fmt::format("so this access to '{}' races", arrayName(kernel, race->second)));
  }
  addLaunch(finding, hazard.launchInfo);
  return finding;
}

void check(const KernelFacts& kernel, Findings& findings) {
  std::set<Location> causes;
  for (const Hazard* hazard : hazardsOf(kernel, Kind::Divergence)) {
    if (!causes.insert(kernel.place(hazard->cause)).second) continue;
    Finding& finding = findings.emplace_back(describeDivergence(kernel, *hazard));
    finding.repairs = {repair::ConvergeBarrier{kernel.site(hazard->cause).where}};
    finding.help =
        kernel.program().statements[kernel.site(hazard->cause).statement].loop
            ? "give every thread the same number of iterations, and guard only the work inside the loop"
        : isInCall(kernel, *hazard)
            ? "let every thread of the block make this call, with neutral values in those that have no work"
            : "split the branch around the barrier, so that the condition guards the work but not the "
              "barrier";
  }
}

}  // namespace

const Rule kDivergentBarrier{
    .id = "divergent-barrier",
    .summary = "only part of the block reaches a barrier",
    .severity = Severity::Error,
    .check = check,
};

}  // namespace smemlint::rules
