#include "common.h"

namespace smemlint::rules {
namespace {

void check(const KernelFacts& kernel, Findings& findings) {
  for (const Hazard* hazard : hazardsOf(kernel, Kind::EarlyExit)) {
    const Location& barrier = kernel.place(hazard->first);
    const Location& exit = kernel.place(hazard->second);
    const std::string absentee = secondThread(*hazard);
    Finding& finding = findings.emplace_back(
        findingFor(kBarrierAfterExit, kernel, *hazard, hazard->first.site,
                   fmt::format("{} waits at this barrier after {} has returned at {}", firstThread(*hazard),
                               absentee, lineName(exit, barrier))));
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
