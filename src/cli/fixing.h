#pragma once

#include "smemlint/cli/options.h"
#include "smemlint/cli/run.h"
#include "smemlint/driver/plan.h"
#include "smemlint/fix/project.h"
#include "smemlint/triage/triage.h"

namespace smemlint::cli {

/// Joins the fixer to the driver, which rechecks for it, and to triage, which says what is worth fixing.
class Fixing {
 public:
  Fixing(std::span<const driver::Job> jobs, fix::Results results, const triage::Policy& policy,
         const Options& options, const Environment& environment);

  [[nodiscard]] const fix::Results& results() const { return project_.results(); }

  /// With the fixes so far.
  [[nodiscard]] Sources currentSources() const;

  /// Repairs the files. What came from standard input goes to standard output.
  void apply();
  void printDiff();
  /// Takes from the report every fix that does not survive a recheck.
  void verify(triage::Report& report);

 private:
  std::size_t applyInMemory();
  [[nodiscard]] bool avoidsExcludedFiles(const Fix& fix) const;
  [[nodiscard]] bool isReadByPaths(const std::string& file) const;
  /// The first edit to a file that has been saved since its analysis; null if there is none.
  const Edit* staleEdit(const Fix& fix);

  const triage::Policy& policy_;
  const Options& options_;
  const Environment& environment_;
  fix::Project project_;
};

}  // namespace smemlint::cli
