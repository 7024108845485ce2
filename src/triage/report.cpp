#include "smemlint/triage/report.h"

#include <algorithm>

namespace smemlint::triage {

ExitStatus exitStatus(const Report& report, bool strict) {
  if (!report.errors.empty()) return ExitStatus::Failure;
  const bool alarmed = std::ranges::any_of(
      report.findings, [](const Finding& finding) { return finding.severity != Severity::Note; });
  const bool skipped = std::ranges::any_of(report.kernels, [](const analysis::KernelResult& kernel) {
    return kernel.verdict == analysis::Verdict::Skipped;
  });
  return alarmed || (strict && skipped) ? ExitStatus::Findings : ExitStatus::Clean;
}

}  // namespace smemlint::triage
