#include <set>

#include "common.h"

namespace smemlint::rules {
namespace {

Finding describeDivergence(const KernelFacts& kernel, const Hazard& hazard) {
  const Location& barrier = kernel.site(hazard.first.site).where;
  const Location& other = kernel.site(hazard.second.site).where;
  const std::string waiter = threadName(hazard.setting, hazard.first);
  const std::string absentee = threadName(hazard.setting, hazard.second);
  const std::string elsewhere = !other.valid()     ? "runs to the end without it"
                                : other == barrier ? "reaches it through another call"
                                                   : "waits at the one at " + facts::lineName(other, barrier);
  Finding finding = findingFor(kDivergentBarrier, kernel, hazard, barrier,
                               fmt::format("{} waits at this barrier, but {} {}{}", waiter, absentee,
                                           elsewhere, hazard.byData ? ", when their data differ" : ""));

  const Remark split{kernel.site(hazard.cause).where,
                     fmt::format("{} and {} part ways here", waiter, absentee)};
  addRelated(finding, split.where, split.message);
  finding.flow = finding.related;
  finding.flow.push_back({barrier, waiter + " waits"});
  if (other.valid() && other != barrier) addRelated(finding, other, absentee + " waits here");
  addCalls(finding, kernel, hazard.first.site);
  addCalls(finding, kernel, hazard.second.site);
  addLaunch(finding, hazard.setting);
  return finding;
}

void check(const KernelFacts& kernel, std::vector<Finding>& findings) {
  std::set<Location> causes;
  for (const Hazard* hazard : hazardsOf(kernel, Hazard::Kind::Divergence)) {
    if (!causes.insert(kernel.site(hazard->cause).where).second) continue;
    Finding& finding = findings.emplace_back(describeDivergence(kernel, *hazard));
    finding.repairs = {repair::Converge{kernel.site(hazard->cause).where}};
    finding.help =
        kernel.program().statements[kernel.site(hazard->cause).statement].loop
            ? "give every thread the same number of iterations, and guard only the work inside the loop"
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
