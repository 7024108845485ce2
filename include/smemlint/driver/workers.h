#pragma once

#include <functional>
#include <span>

#include "smemlint/model/request.h"
#include "smemlint/model/result.h"

namespace smemlint::driver {

using Analyzer = std::function<FileResult(const AnalysisRequest&)>;

struct WorkerOptions {
  unsigned parallel = 1;
  double timeLimitSeconds = 300;        ///< Wall clock, for each file.
  std::uint64_t memoryLimitMib = 8192;  ///< Resident, for each file.
  std::function<void(std::size_t index, std::size_t total, const std::string& file)> onStart;
};

/// Runs each request in its own process, and returns the results in order. A crash or an exceeded limit
/// becomes a `failure`. The caller must be single-threaded.
std::vector<FileResult> runInWorkers(std::span<const AnalysisRequest> requests, const Analyzer& analyze,
                                     const WorkerOptions& options);

}  // namespace smemlint::driver
