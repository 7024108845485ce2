#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <sys/types.h>

#include <cstdint>
#include <string>

namespace smemlint::driver {

/// A forked process that returns bytes through a pipe. It dies with this object or with the parent, which
/// must be single-threaded.
class ChildProcess {
 public:
  explicit ChildProcess(llvm::function_ref<std::string()> work);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  /// The pipe to poll before receive().
  [[nodiscard]] int descriptor() const { return pipe_; }
  /// Reads pending output. True once the child has exited.
  bool receive();
  [[nodiscard]] const std::string& output() const { return output_; }
  /// Returns "crashed: ..." or "ended with status ...".
  [[nodiscard]] std::string exitReason() const;
  [[nodiscard]] std::uint64_t residentMib() const;

 private:
  void reap();

  pid_t pid_ = 0;
  int pipe_ = -1;
  int status_ = 0;
  std::string output_;
};

}  // namespace smemlint::driver
