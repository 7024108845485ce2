#pragma once

#include "smemlint/cli/options.h"
#include "smemlint/cli/run.h"
#include "smemlint/fix/project.h"
#include "smemlint/triage/triage.h"

namespace smemlint::cli {

/// Runs the fixer on the findings that triage reports, and has the driver recheck each fix.
class FixRunner {
 public:
  FixRunner(std::span<const driver::Job> jobs, fix::Results results, const triage::TriagePolicy& policy,
            const Options& options, const ProcessEnvironment& environment);

  [[nodiscard]] const fix::Results& results() const { return project_.results(); }

  /// The file texts with all fixes so far applied.
  [[nodiscard]] SourceTexts currentSources() const;

  /// Writes the fixed files; standard input goes to standard output.
  void apply();
  void printDiff();
  /// Drops the fixes that fail a recheck.
  void verify(triage::Report& report);

 private:
  std::size_t applyInMemory();
  [[nodiscard]] bool avoidsExcludedFiles(const Fix& fix) const;
  [[nodiscard]] bool isReadByPaths(const std::string& file) const;
  /// The first edit to a file saved since its analysis, or null.
  const Edit* staleEdit(const Fix& fix);

  const triage::TriagePolicy& policy_;
  const Options& options_;
  const ProcessEnvironment& environment_;
  fix::EditedProject project_;
};

}  // namespace smemlint::cli
