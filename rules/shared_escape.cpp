#include "common.h"

namespace smemlint::rules {
namespace {

void check(const KernelFacts& kernel, Findings& findings) {
  // A device function may be storing to its caller's variable.
  if (kernel.kernel.deviceFunction) return;
  for (const Hazard* hazard : hazardsOf(kernel, Kind::Escape)) {
    findings.push_back(findingAtAccess(
        kSharedEscape, kernel, *hazard,
        fmt::format("{} stores the address of {} in global memory, where it means nothing to another block "
                    "or the host",
                    firstThread(*hazard), elementName(kernel, hazard->first)),
        "store the value or an index instead, or copy the data to global memory and point there"));
  }
}

}  // namespace

const Rule kSharedEscape{
    .id = "shared-escape",
    .summary = "the address of shared memory is stored in global memory",
    .severity = Severity::Warning,
    .check = check,
};

}  // namespace smemlint::rules
