#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "smemlint/model/result.h"
#include "smemlint/support/sources.h"
#include "smemlint/triage/baseline.h"
#include "smemlint/triage/precedents.h"
#include "smemlint/triage/report.h"

namespace smemlint::triage {

/// By the name of the file that was parsed.
using Results = std::map<std::string, FileResult>;

/// What becomes of code that was not examined.
enum class Strictness : std::uint8_t {
  Lenient,  ///< A skipped kernel passes, unless its file has no other.
  Default,  ///< A skipped kernel is a failure. A template that nothing instantiates passes.
  Strict,   ///< Either counts as a finding, and so does a compile error that may bear on a kernel.
};

/// What the user has asked for. The answers may differ from file to file.
struct Policy {
  /// Whether findings and kernels in this file are left out.
  std::function<bool(const std::string& file)> excludes = [](const std::string&) { return false; };
  std::function<bool(const std::string& file, std::string_view rule)> enables = [](auto&&...) {
    return true;
  };
  std::function<Severity(const Finding&)> severityOf = &Finding::severity;
  /// Whether the rule is turned off for the kernel by its name. An empty rule stands for all.
  std::function<bool(const std::string& kernel, const Location& where, std::string_view rule)> silences =
      [](auto&&...) { return false; };
  /// Null if there is none.
  std::function<const Baseline*(const std::string& file)> baselineFor = [](const std::string&) {
    return nullptr;
  };
  std::function<Strictness(const std::string& file)> strictnessOf = [](const std::string&) {
    return Strictness::Default;
  };
  /// What they hold is not the doing of the change that is being checked, and does not count.
  const Precedents* precedents = nullptr;
  bool mergesRoots = true;
};

/// Merges the results of the files into one report.
Report triage(const Results& results, const Policy& policy, Sources& sources);

/// Adds what the baseline lacks to accept every finding and skipped kernel of the results, together or file
/// by file.
void accept(const Results& results, Policy policy, Baseline& baseline, Sources& sources);

}  // namespace smemlint::triage
