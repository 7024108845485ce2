#include "smemlint/support/programs.h"

#include <fmt/format.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>
#include <sys/mman.h>
#include <unistd.h>

namespace smemlint {
namespace {

/// An in-memory file, so that a killed process leaves nothing behind.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes = {}) {
    llvm::raw_fd_ostream(descriptor_, /*shouldClose=*/false) << bytes;
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  [[nodiscard]] std::string path() const { return fmt::format("/proc/self/fd/{}", descriptor_); }
  [[nodiscard]] std::string read() const {
    const auto buffer = llvm::MemoryBuffer::getFileAsStream(path());
    return buffer ? (*buffer)->getBuffer().str() : "";
  }

 private:
  int descriptor_ = memfd_create("smemlint", MFD_CLOEXEC);
};

}  // namespace

ProgramOutcome runProgram(const std::vector<std::string>& command, std::string_view input) {
  const auto program = llvm::sys::findProgramByName(command.front());
  if (!program) return {.complaint = command.front() + " is not on the PATH"};
  const MemoryFile in(input);
  const MemoryFile out;
  const MemoryFile err;
  std::string complaint;
  const int status = llvm::sys::ExecuteAndWait(
      *program, std::vector<llvm::StringRef>(command.begin(), command.end()), std::nullopt,
      {in.path(), out.path(), err.path()}, /*SecondsToWait=*/0, /*MemoryLimit=*/0, &complaint);
  if (complaint.empty()) {
    const std::string lines = llvm::StringRef(err.read()).trim().str();
    complaint = lines.substr(lines.rfind('\n') + 1);
  }
  return {status == 0, out.read(), complaint};
}

}  // namespace smemlint
