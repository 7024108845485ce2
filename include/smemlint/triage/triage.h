#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "smemlint/analysis/analyze.h"
#include "smemlint/support/sources.h"
#include "smemlint/triage/baseline.h"
#include "smemlint/triage/report.h"

namespace smemlint::triage {

struct Policy {
  /// Whether findings and kernels in this file are left out.
  std::function<bool(const std::string& file)> excludes = [](const std::string&) { return false; };
  /// The severity to report, or nothing for a rule that is off at that place.
  std::function<std::optional<Severity>(const Finding&)> severityOf = &Finding::severity;
  std::optional<Baseline> baseline;
  bool mergesRoots = true;
};

/// Merges the results of the files, which are given by name, into one report.
Report triage(const std::map<std::string, analysis::FileResult>& results, Policy policy, Sources& sources);

}  // namespace smemlint::triage
