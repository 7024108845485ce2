#include "isolate.h"

#include <llvm/Support/Errno.h>
#include <llvm/Support/FileSystem.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>

namespace smemlint::audit {
namespace {

[[noreturn]] void serve(llvm::function_ref<llvm::json::Value()> compute, int pipe) noexcept {
  // The test runner's handlers would report a crash as its own.
  for (const int crash : {SIGSEGV, SIGABRT, SIGILL, SIGFPE}) std::signal(crash, SIG_DFL);
  llvm::raw_fd_ostream(pipe, /*shouldClose=*/false) << compute();
  // Destructors and buffers belong to the parent.
  _exit(0);
}

}  // namespace

llvm::Expected<llvm::json::Value> isolated(llvm::function_ref<llvm::json::Value()> compute) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw std::system_error(errno, std::generic_category(), "cannot open a pipe");
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child == 0) serve(compute, ends[1]);

  close(ends[1]);
  llvm::SmallString<0> text;
  llvm::Error unread = llvm::sys::fs::readNativeFileToEOF(ends[0], text);
  close(ends[0]);
  int status = 0;
  llvm::sys::RetryAfterSignal(-1, waitpid, child, &status, 0);
  if (unread) return unread;
  if (WIFSIGNALED(status)) return llvm::createStringError(strsignal(WTERMSIG(status)));
  return llvm::json::parse(text);
}

}  // namespace smemlint::audit
