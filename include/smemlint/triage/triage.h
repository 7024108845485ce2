#pragma once

#include "smemlint/triage/baseline.h"
#include "smemlint/triage/prior_results.h"
#include "smemlint/triage/report.h"

namespace smemlint::triage {

/// Results by parsed file.
using Results = std::map<std::string, FileResult>;

/// How unchecked code affects the exit status.
enum class Strictness : std::uint8_t {
  Lenient,  ///< A skipped kernel fails the run only if all in its file are skipped.
  Default,  ///< A skipped kernel is a failure. A template that nothing instantiates passes.
  Strict,   ///< Skipped kernels and templates, and relevant compile errors, count as findings.
};

/// The user's per-file choices.
struct TriagePolicy {
  std::function<bool(const std::string& file)> excludes = [](const std::string&) { return false; };
  std::function<bool(const std::string& file, std::string_view rule)> enables = [](auto&&...) {
    return true;
  };
  std::function<Severity(const Finding&)> severityOf = &Finding::severity;
  /// True if `rule` is disabled for the named kernel. An empty `rule` means all.
  std::function<bool(const std::string& kernel, const Location& where, std::string_view rule)> silences =
      [](auto&&...) { return false; };
  /// Returns null if the file has no baseline.
  std::function<const Baseline*(const std::string& file)> baselineFor = [](const std::string&) {
    return nullptr;
  };
  std::function<Strictness(const std::string& file)> strictnessOf = [](const std::string&) {
    return Strictness::Default;
  };
  /// The least severity that fails the run.
  std::function<Severity(const std::string& file)> failsOn = [](const std::string&) {
    return Severity::Warning;
  };
  /// Results before the Git change being checked; their findings are not reported again.
  const PreChangeResults* prior = nullptr;
  bool mergesRoots = true;
};

/// Merges all files' results into one report.
Report triage(const Results& results, const TriagePolicy& policy, SourceTexts& sources);

/// Extends the baseline to cover all errors, warnings and skips, whether files are checked together or alone.
/// It takes a note only `withNotes`, or if it had that one before.
void accept(const Results& results, TriagePolicy policy, Baseline& baseline, SourceTexts& sources,
            bool withNotes = false);

}  // namespace smemlint::triage
