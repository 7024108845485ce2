#include "common.h"

namespace smemlint::rules {
namespace {

void check(const KernelFacts& kernel, Findings& findings) {
  for (const Hazard* hazard : hazardsOf(kernel, Kind::BrokenAssertion)) {
    if (hazard->cause == 0) continue;
    findings.push_back(findingAtAccess(
        kBrokenAssertion, kernel, *hazard,
        fmt::format("{} fails this assertion, whatever the inputs of its launch", firstThread(*hazard)),
        "change the launch, or the kernel; with NDEBUG, it goes on with values that it was not written for"));
  }
}

}  // namespace

const Rule kBrokenAssertion{
    .id = "broken-assertion",
    .summary = "a launch breaks an assertion of its kernel",
    .severity = Severity::Error,
    .check = check,
};

}  // namespace smemlint::rules
