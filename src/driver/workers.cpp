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

/// Clang and the analysis both recurse over expressions. Pages that are never touched cost nothing.
constexpr unsigned kStackBytes = 256U << 20U;
constexpr int kLimitCheckMilliseconds = 50;

std::string serve(const Request& request, const Analyzer& analyze) {
  // The arena of a second thread grows by one system call for each few pages.
  mallopt(M_ARENA_MAX, 1);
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

/// The analysis of one file.
class Worker {
 public:
  Worker(std::size_t index, const Request& request, const Analyzer& analyze)
      : index_(index), process_([&] { return serve(request, analyze); }) {}

  [[nodiscard]] std::size_t index() const { return index_; }
  [[nodiscard]] int descriptor() const { return process_.descriptor(); }

  /// Reads what has arrived; gives the result once the worker has ended.
  std::optional<FileResult> receive() {
    if (!process_.receive()) return std::nullopt;
    if (auto result = records::fromBytes<FileResult>(process_.output())) return result;
    return FileResult{.failure = "the analysis " + process_.fate()};
  }

  [[nodiscard]] std::optional<FileResult> checkLimits(const WorkerOptions& options) const {
    if (std::chrono::duration<double>(Clock::now() - started_).count() > options.timeLimitSeconds) {
      return FileResult{.failure = fmt::format("the analysis took more than {} s; --time-limit allows more",
                                               options.timeLimitSeconds)};
    }
    if (process_.residentMib() > options.memoryLimitMib) {
      return FileResult{.failure =
                            fmt::format("the analysis needed more than {} MiB; --memory-limit allows more",
                                        options.memoryLimitMib)};
    }
    return std::nullopt;
  }

 private:
  std::size_t index_;
  ChildProcess process_;
  Clock::time_point started_ = Clock::now();
};

/// Waits a short while for output, and retires the workers that have ended or broken a limit.
void attend(std::list<Worker>& workers, const WorkerOptions& options, std::vector<FileResult>& results) {
  std::vector<pollfd> pipes;
  for (const Worker& worker : workers) pipes.push_back({.fd = worker.descriptor(), .events = POLLIN});
  poll(pipes.data(), pipes.size(), kLimitCheckMilliseconds);

  auto worker = workers.begin();
  for (const pollfd& pipe : pipes) {
    if (auto result = pipe.revents != 0 ? worker->receive() : worker->checkLimits(options)) {
      results[worker->index()] = std::move(*result);
      worker = workers.erase(worker);
    } else {
      ++worker;
    }
  }
}

}  // namespace

std::vector<FileResult> runInWorkers(std::span<const Request> requests, const Analyzer& analyze,
                                     const WorkerOptions& options) {
  std::vector<FileResult> results(requests.size());
  std::list<Worker> workers;
  std::size_t next = 0;
  while (next < requests.size() || !workers.empty()) {
    for (; next < requests.size() && workers.size() < options.parallel; ++next) {
      if (options.onStart) options.onStart(next, requests.size(), requests[next].parse.file);
      workers.emplace_back(next, requests[next], analyze);
    }
    attend(workers, options, results);
  }
  return results;
}

}  // namespace smemlint::driver
