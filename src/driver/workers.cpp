#include "smemlint/driver/workers.h"

#include <fmt/format.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/thread.h>
#include <malloc.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <list>
#include <optional>
#include <system_error>
#include <utility>

#include "smemlint/driver/wire.h"

namespace smemlint::driver {
namespace {

using analysis::FileResult;
using Clock = std::chrono::steady_clock;

/// Clang and the analysis both recurse over expressions. Pages that are never touched cost nothing.
constexpr unsigned kStackBytes = 256U << 20U;
constexpr int kLimitCheckMilliseconds = 50;

[[noreturn]] void serve(const analysis::Request& request, const Analyzer& analyze, int pipe) {
  // Standard output belongs to the report.
  dup2(STDERR_FILENO, STDOUT_FILENO);
  // The arena of a second thread grows by one system call for each few pages.
  mallopt(M_ARENA_MAX, 1);
  llvm::thread(std::optional(kStackBytes), [&] {
    FileResult result;
    try {
      result = analyze(request);
    } catch (const std::exception& error) {
      result.failure = fmt::format("internal error: {}", error.what());
    }
    llvm::raw_fd_ostream(pipe, /*shouldClose=*/false) << encode(result);
    // Destructors and buffers belong to the parent.
    _exit(0);
  }).join();
  _exit(1);
}

/// A child process that analyses one file. It does not outlive this object, or this process.
class Worker {
 public:
  Worker(std::size_t index, const analysis::Request& request, const Analyzer& analyze) : index_(index) {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) throw std::system_error(errno, std::generic_category(), "cannot open a pipe");
    const pid_t parent = getpid();
    pid_ = fork();
    if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a worker");
    if (pid_ == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      if (getppid() != parent) _exit(1);
      close(ends[0]);
      serve(request, analyze, ends[1]);
    }
    close(ends[1]);
    pipe_ = ends[0];
  }

  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  ~Worker() {
    if (pid_ > 0) {
      kill(pid_, SIGKILL);
      reap();
    }
    close(pipe_);
  }

  [[nodiscard]] std::size_t index() const { return index_; }
  [[nodiscard]] int descriptor() const { return pipe_; }

  /// Reads what has arrived; gives the result once the worker has ended.
  std::optional<FileResult> receive() {
    std::array<char, 65536> chunk;
    const ssize_t size = llvm::sys::RetryAfterSignal(-1, read, pipe_, chunk.data(), chunk.size());
    if (size > 0) {
      received_.append(chunk.data(), size);
      return std::nullopt;
    }
    const int status = reap();
    if (auto result = decode(received_)) return result;
    return FileResult{.failure = WIFSIGNALED(status)
                                     ? fmt::format("the analysis crashed: {}", strsignal(WTERMSIG(status)))
                                     : fmt::format("the analysis ended with status {}", WEXITSTATUS(status))};
  }

  [[nodiscard]] std::optional<FileResult> checkLimits(const WorkerOptions& options) const {
    if (std::chrono::duration<double>(Clock::now() - started_).count() > options.timeLimitSeconds) {
      return FileResult{.failure = fmt::format("the analysis took more than {} s; --time-limit allows more",
                                               options.timeLimitSeconds)};
    }
    if (residentMib() > options.memoryLimitMib) {
      return FileResult{.failure =
                            fmt::format("the analysis needed more than {} MiB; --memory-limit allows more",
                                        options.memoryLimitMib)};
    }
    return std::nullopt;
  }

 private:
  int reap() {
    int status = 0;
    llvm::sys::RetryAfterSignal(-1, waitpid, std::exchange(pid_, 0), &status, 0);
    return status;
  }

  /// Watched from outside: under setrlimit a failed allocation looks like any crash, and sanitizers cannot
  /// run.
  [[nodiscard]] std::uint64_t residentMib() const {
    std::uint64_t totalPages = 0;
    std::uint64_t residentPages = 0;
    std::ifstream(fmt::format("/proc/{}/statm", pid_)) >> totalPages >> residentPages;
    return residentPages * getpagesize() >> 20U;
  }

  std::size_t index_;
  pid_t pid_ = 0;
  int pipe_ = -1;
  Clock::time_point started_ = Clock::now();
  std::string received_;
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

std::vector<FileResult> runInWorkers(std::span<const analysis::Request> requests, const Analyzer& analyze,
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
