#include "smemlint/driver/workers.h"

#include <fmt/format.h>
#include <llvm/Support/thread.h>
#include <malloc.h>
#include <poll.h>

#include <chrono>
#include <list>
#include <optional>

#include "smemlint/driver/child_process.h"
#include "smemlint/support/records.h"

namespace smemlint::driver {
namespace {

using Clock = std::chrono::steady_clock;

/// A large stack, since Clang and the analysis recurse over expressions.
constexpr unsigned kStackBytes = 256U << 20U;
constexpr int kLimitCheckMilliseconds = 50;

std::string serve(const AnalysisRequest& request, const Analyzer& analyze) {
  // Use one malloc arena: a second one needs a system call every few pages.
  mallopt(M_ARENA_MAX, 1);
  // Each query of Z3 takes and frees megabytes. Keep them, since fresh pages cost as much as the query.
  constexpr int kKeptBytes = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, kKeptBytes);
  mallopt(M_TRIM_THRESHOLD, 2 * kKeptBytes);
  FileResult result;
  llvm::thread(std::optional(kStackBytes), [&] {
    try {
      result = analyze(request);
    } catch (const std::exception& error) {
      result.failure = fmt::format("internal error: {}", error.what());
    }
  }).join();
  return records::bytesOf(result);
}

struct Worker {
  Worker(std::size_t index, const AnalysisRequest& request, const Analyzer& analyze)
      : index(index), process([&] { return serve(request, analyze); }) {}

  /// Returns the result once the worker has exited.
  std::optional<FileResult> receive() {
    if (!process.receive()) return std::nullopt;
    if (auto result = records::fromBytes<FileResult>(process.output())) return result;
    return FileResult{.failure = "the analysis " + process.exitReason()};
  }

  [[nodiscard]] std::optional<FileResult> checkLimits(const WorkerOptions& options) const {
    if (std::chrono::duration<double>(Clock::now() - started).count() > options.timeLimitSeconds) {
      return FileResult{.failure = fmt::format("the analysis took more than {} s; --time-limit allows more",
                                               options.timeLimitSeconds)};
    }
    if (process.residentMib() > options.memoryLimitMib) {
      return FileResult{.failure =
                            fmt::format("the analysis needed more than {} MiB; --memory-limit allows more",
                                        options.memoryLimitMib)};
    }
    return std::nullopt;
  }

  std::size_t index;
  ChildProcess process;
  Clock::time_point started = Clock::now();
};

/// Polls briefly, and retires the workers that exited or exceeded a limit.
void pollWorkers(std::list<Worker>& workers, const WorkerOptions& options, std::vector<FileResult>& results) {
  std::vector<pollfd> pipes;
  for (const Worker& worker : workers) pipes.push_back({.fd = worker.process.descriptor(), .events = POLLIN});
  poll(pipes.data(), pipes.size(), kLimitCheckMilliseconds);

  auto worker = workers.begin();
  for (const pollfd& pipe : pipes) {
    if (auto result = pipe.revents != 0 ? worker->receive() : worker->checkLimits(options)) {
      results[worker->index] = std::move(*result);
      worker = workers.erase(worker);
    } else {
      ++worker;
    }
  }
}

}  // namespace

std::vector<FileResult> runInWorkers(std::span<const AnalysisRequest> requests, const Analyzer& analyze,
                                     const WorkerOptions& options) {
  std::vector<FileResult> results(requests.size());
  std::list<Worker> workers;
  std::size_t next = 0;
  while (next < requests.size() || !workers.empty()) {
    for (; next < requests.size() && workers.size() < options.parallel; ++next) {
      if (options.onStart) options.onStart(next, requests.size(), requests[next].parse.file);
      workers.emplace_back(next, requests[next], analyze);
    }
    pollWorkers(workers, options, results);
  }
  return results;
}

}  // namespace smemlint::driver
