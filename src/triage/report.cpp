#include "smemlint/triage/report.h"

#include <algorithm>

namespace smemlint::triage {

ExitStatus exitStatus(const Report& report) {
  if (!report.errors.empty()) return ExitStatus::Failure;
  const bool alarmed = std::ranges::any_of(
      report.findings, [](const Finding& finding) { return finding.severity != Severity::Note; });
  return std::max(alarmed ? ExitStatus::Findings : ExitStatus::Clean, report.statusOfGaps);
}

}  // namespace smemlint::triage
