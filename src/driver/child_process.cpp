#include "smemlint/driver/child_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/raw_ostream.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <system_error>
#include <utility>

namespace smemlint::driver {
namespace {

/// Runs in the child; noexcept keeps exceptions out of the parent's frames.
[[noreturn]] void serve(llvm::function_ref<std::string()> work, int pipe) noexcept {
  // Leave stdout, destructors and buffers to the parent.
  dup2(STDERR_FILENO, STDOUT_FILENO);
  llvm::raw_fd_ostream(pipe, /*shouldClose=*/false) << work();
  _exit(0);
}

}  // namespace

ChildProcess::ChildProcess(llvm::function_ref<std::string()> work) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot open a pipe");
  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a worker");
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(1);
    close(ends[0]);
    serve(work, ends[1]);
  }
  close(ends[1]);
  pipe_ = ends[0];
}

ChildProcess::~ChildProcess() {
  if (pid_ > 0) {
    kill(pid_, SIGKILL);
    reap();
  }
  close(pipe_);
}

bool ChildProcess::receive() {
  std::array<char, 65536> chunk;
  const ssize_t size = llvm::sys::RetryAfterSignal(-1, read, pipe_, chunk.data(), chunk.size());
  if (size > 0)
    output_.append(chunk.data(), size);
  else
    reap();
  return size <= 0;
}

std::string ChildProcess::exitReason() const {
  return WIFSIGNALED(status_) ? fmt::format("crashed: {}", strsignal(WTERMSIG(status_)))
                              : fmt::format("ended with status {}", WEXITSTATUS(status_));
}

// Memory is polled because setrlimit breaks sanitizers and makes exhaustion look like a crash.
std::uint64_t ChildProcess::residentMib() const {
  std::uint64_t totalPages = 0;
  std::uint64_t residentPages = 0;
  std::ifstream(fmt::format("/proc/{}/statm", pid_)) >> totalPages >> residentPages;
  return residentPages * getpagesize() >> 20U;
}

void ChildProcess::reap() { llvm::sys::RetryAfterSignal(-1, waitpid, std::exchange(pid_, 0), &status_, 0); }

}  // namespace smemlint::driver
