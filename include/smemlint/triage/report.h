#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "smemlint/model/result.h"

namespace smemlint::triage {

enum class ExitStatus : std::uint8_t { Clean = 0, Findings = 1, Failure = 2 };

/// Why a file was not analysed, or not to any use.
struct FileError {
  std::string file;
  std::string message;
  bool onlySkipped = false;  ///< The analysis ran to its end, and skipped every kernel.
};

/// The outcome of a run: each item once, in order of place.
struct Report {
  std::vector<Finding> findings;
  std::vector<KernelResult> kernels;
  std::vector<FileError> errors;
  std::vector<Remark> compileErrors;
  std::vector<Remark> missingHeaders;
  std::vector<std::string> filesWithNoDeviceCode;
  std::vector<Remark> notices;             ///< On the user's settings. They fail no run.
  std::vector<KernelResult> failingSkips;  ///< The skipped kernels that nothing accepts.
  /// The least status that those give, and under --strict the compile errors that may bear on a kernel.
  ExitStatus statusOfGaps = ExitStatus::Clean;
  std::size_t files = 0;
  std::size_t suppressed = 0;  ///< Findings hidden by comments, or by the name of their kernel.
  std::size_t baselined = 0;   ///< Findings hidden by the baseline.
  std::size_t preceding = 0;   ///< Findings hidden since they are older than the change.
};

ExitStatus exitStatus(const Report& report);

}  // namespace smemlint::triage
