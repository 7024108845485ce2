#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "smemlint/model/request.h"
#include "smemlint/model/result.h"

namespace smemlint::driver {

using Analyzer = std::function<FileResult(const Request&)>;

struct WorkerOptions {
  unsigned parallel = 1;
  double timeLimitSeconds = 300;        ///< Wall clock, for each file.
  std::uint64_t memoryLimitMib = 8192;  ///< Resident, for each file.
  /// Called as each file starts.
  std::function<void(std::size_t index, std::size_t total, const std::string& file)> onStart;
};

/// Runs each request in a process of its own and returns the results in the same order. A crash or a broken
/// limit becomes the `failure` of that result. The calling process must have one thread.
std::vector<FileResult> runInWorkers(std::span<const Request> requests, const Analyzer& analyze,
                                     const WorkerOptions& options);

}  // namespace smemlint::driver
