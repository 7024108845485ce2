#include "common.h"

namespace smemlint::rules {
namespace {

void check(const KernelFacts& kernel, std::vector<Finding>& findings) {
  for (const Hazard* hazard : hazardsOf(kernel, Hazard::Kind::EarlyExit)) {
    const Location& barrier = kernel.place(hazard->first.site);
    const Location& exit = kernel.place(hazard->second.site);
    const std::string absentee = threadName(hazard->launchInfo, hazard->second);
    Finding& finding =
        findings.emplace_back(findingFor(kBarrierAfterExit, kernel, *hazard, hazard->first.site,
                                         fmt::format("{} waits at this barrier after {} has returned at {}",
                                                     threadName(hazard->launchInfo, hazard->first), absentee,
                                                     facts::lineName(exit, barrier))));
    finding.help = "keep every thread to the last barrier, and guard its accesses instead of returning";
    addPartner(finding, exit, absentee + " returns here");
    addCalls(finding, kernel, hazard->first.site);
    addLaunch(finding, hazard->launchInfo);
  }
}

}  // namespace

const Rule kBarrierAfterExit{
    .id = "barrier-after-exit",
    .summary = "some threads return from the kernel before a barrier",
    .severity = Severity::Warning,
    .check = check,
};

}  // namespace smemlint::rules
