#pragma once

#include <set>

#include "smemlint/report/formats.h"
#include "smemlint/triage/merge.h"

/// A run at a glance, for the text and HTML reports.
namespace smemlint::report {

/// A kernel or device function as the source has it, with all its instantiations and builds.
struct SourceKernel {
  std::string name;
  const KernelResult* worst = nullptr;  ///< The instantiation that gives it its verdict.
  std::size_t instantiations = 0;
  std::set<Location> unreached;  ///< The lines that some instantiation's runs did not reach.

  /// Whether it has no shared memory, barrier or mask to check.
  [[nodiscard]] bool isTrivial() const;
};

std::vector<SourceKernel> sourceKernelsOf(const Report& report);

/// Errors, then warnings, then notes; each in the order of the source.
std::vector<const Finding*> gravestFirst(const Report& report);

/// Skipped kernels that have one cause, and so one cure.
struct SkipCause {
  std::string reason;
  std::vector<const SourceKernel*> kernels;
};

/// The cause with the most kernels comes first.
std::vector<SkipCause> skipCausesOf(const std::vector<SourceKernel>& kernels);

/// As in "12 lines in 3 kernels"; empty if all was reached.
std::string unreachedTotals(const std::vector<SourceKernel>& kernels);

}  // namespace smemlint::report
