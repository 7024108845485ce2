#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <sys/types.h>

#include <cstdint>
#include <string>

namespace smemlint::driver {

/// A copy of this process that computes some bytes. It does not outlive this object, or this process. The
/// calling process must have one thread.
class ChildProcess {
 public:
  explicit ChildProcess(llvm::function_ref<std::string()> work);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  /// It becomes readable when there is something to receive.
  [[nodiscard]] int descriptor() const { return pipe_; }
  /// Reads what has arrived. True once the process has ended.
  bool receive();
  [[nodiscard]] const std::string& output() const { return output_; }
  /// How it ended, for when its output is not whole: "crashed: ..." or "ended with status ...".
  [[nodiscard]] std::string fate() const;
  [[nodiscard]] std::uint64_t residentMib() const;

 private:
  void reap();

  pid_t pid_ = 0;
  int pipe_ = -1;
  int status_ = 0;
  std::string output_;
};

}  // namespace smemlint::driver
