#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "smemlint/analysis/analyze.h"

namespace smemlint::triage {

/// Why a file was not analysed, or not to any use.
struct FileError {
  std::string file;
  std::string message;
  bool onlySkipped = false;  ///< The analysis ran to its end, and skipped every kernel.
};

/// The outcome of a run: each item once, in order of place.
struct Report {
  std::vector<Finding> findings;
  std::vector<analysis::KernelResult> kernels;
  std::vector<FileError> errors;
  std::vector<Remark> compileErrors;
  std::vector<Remark> missingHeaders;
  std::vector<std::string> filesWithNoDeviceCode;
  bool incomplete = false;  ///< A kernel was skipped, or a compile error may have changed one or its launch.
  std::size_t files = 0;
  std::size_t suppressed = 0;  ///< Findings hidden by NOLINT comments.
  std::size_t baselined = 0;   ///< Findings hidden by the baseline.
};

enum class ExitStatus : std::uint8_t { Clean = 0, Findings = 1, Failure = 2 };

/// With `strict`, an incomplete report counts as a finding.
ExitStatus exitStatus(const Report& report, bool strict);

}  // namespace smemlint::triage
