#pragma once

#include "smemlint/model/result.h"

namespace smemlint::triage {

enum class ExitStatus : std::uint8_t { Clean = 0, Findings = 1, Failure = 2 };

/// Why a file's analysis failed or gave nothing.
struct FileError {
  std::string file;
  std::string message;
  bool onlySkipped = false;  ///< The analysis ran to its end, and skipped every kernel.
};

/// The outcome of a run, deduplicated and sorted by location.
struct Report {
  std::vector<Finding> findings;
  std::vector<KernelResult> kernels;
  std::vector<FileError> errors;
  std::vector<LocatedMessage> compileErrors;
  std::vector<LocatedMessage> missingHeaders;
  std::vector<std::string> filesWithNoDeviceCode;
  std::vector<LocatedMessage> notices;     ///< Advice that never fails the run.
  std::vector<std::string> inferred;       ///< What was worked out of the build, for any file.
  std::vector<KernelResult> failingSkips;  ///< Skipped kernels that fail the run.
  /// The exit status due to skipped kernels and, under --strict, compile errors.
  ExitStatus statusOfGaps = ExitStatus::Clean;
  std::size_t passingWarnings = 0;  ///< Those that --fail-on=error lets pass.
  std::size_t files = 0;
  std::size_t suppressed = 0;  ///< Findings hidden by NOLINT or by per-kernel settings.
  std::size_t baselined = 0;
  std::size_t preceding = 0;  ///< Findings hidden as older than the Git change being checked.
};

ExitStatus exitStatus(const Report& report);

}  // namespace smemlint::triage
