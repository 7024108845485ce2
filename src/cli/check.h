#pragma once

#include "fixing.h"
#include "smemlint/cli/settings.h"

namespace smemlint::cli {

/// One analysis of the files that the options name, for the command line or the editor.
class Check {
 public:
  /// Analyses them. Throws an InputError that names the cause.
  Check(const Options& options, const Environment& environment);

  [[nodiscard]] const triage::Results& results() const { return fixing_.results(); }
  [[nodiscard]] const driver::JobPlan& plan() const { return plan_; }
  Fixing& fixing() { return fixing_; }
  /// Those of the last report.
  Sources& sources() { return sources_; }
  /// Writes the baseline first, if that is asked for. On the files as the fixes so far have left them. Its
  /// own fixes are not yet verified.
  triage::Report report();

 private:
  std::optional<triage::Baseline> baselineToWrite() const;
  triage::Policy makePolicy();
  driver::JobPlan makePlan();
  triage::Results analyze();
  void writeBaseline();

  const Options& options_;
  const Environment& environment_;
  Settings settings_;
  std::optional<triage::Baseline> written_;
  triage::Precedents precedents_;
  triage::Policy policy_;
  driver::JobPlan plan_;
  Fixing fixing_;
  Sources sources_;
};

}  // namespace smemlint::cli
