#pragma once

#include "fixing.h"
#include "smemlint/cli/settings.h"

namespace smemlint::cli {

/// One analysis of the files that the options name, for the command line or the editor.
class CheckCommand {
 public:
  /// Runs the analysis; may throw an InputError.
  CheckCommand(const Options& options, const ProcessEnvironment& environment);

  [[nodiscard]] const triage::Results& results() const { return fixer_.results(); }
  [[nodiscard]] const driver::JobPlan& plan() const { return plan_; }
  FixRunner& fixing() { return fixer_; }
  SourceTexts& sources() { return sources_; }
  /// Builds the report, after any fixes and --write-baseline. The fixes that it suggests are not yet
  /// verified.
  triage::Report report();

 private:
  std::optional<triage::Baseline> baselineToWrite() const;
  triage::TriagePolicy makePolicy();
  driver::JobPlan makePlan();
  triage::Results analyze();
  void writeBaseline();

  const Options& options_;
  const ProcessEnvironment& environment_;
  SettingsResolver settings_;
  std::optional<triage::Baseline> written_;
  triage::PreChangeResults prior_;
  triage::TriagePolicy policy_;
  driver::JobPlan plan_;
  FixRunner fixer_;
  SourceTexts sources_;
};

}  // namespace smemlint::cli
