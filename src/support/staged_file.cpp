#include "smemlint/support/staged_file.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/raw_ostream.h>

#include <chrono>
#include <cstdlib>
#include <tuple>

#include "smemlint/support/error.h"

namespace smemlint {
namespace {

namespace fs = llvm::sys::fs;

constexpr llvm::StringRef kPattern = ".smemlint-XXXXXX";

void check(const std::string& path, std::error_code error) {
  if (error) throw InputError("cannot write {}: {}", path, error.message());
}

std::error_code takeAttributes(int descriptor, const std::string& model) {
  fs::file_status status;
  if (fs::status(model, status))
    return fs::setPermissions(descriptor, (fs::all_read | fs::all_write) & ~fs::perms(fs::getUmask()));
  // Changing the owner fails unless we are root, which is harmless.
  std::ignore = fs::changeFileOwnership(descriptor, status.getUser(), status.getGroup());
  return fs::setPermissions(descriptor, status.permissions());
}

}  // namespace

StagedFile::StagedFile(std::string path, std::string_view bytes)
    : path_(std::move(path)), copy_(llvm::sys::path::parent_path(path_).str() + '/' + kPattern.str()) {
  // LLVM's own temporary files would replace every % in the path.
  const int descriptor = mkstemp(copy_.data());
  if (descriptor < 0) check(path_, llvm::errnoAsErrorCode());
  llvm::sys::RemoveFileOnSignal(copy_);
  llvm::raw_fd_ostream out(descriptor, /*shouldClose=*/true);
  out << bytes;
  std::error_code error = takeAttributes(descriptor, path_);
  out.close();
  if (out.has_error()) error = out.error();
  out.clear_error();
  if (error) discard();
  check(path_, error);
}

void StagedFile::commit() { check(path_, fs::rename(copy_, path_)); }

void StagedFile::removeAbandoned(const std::string& folder) {
  // A newer file may belong to a running process.
  const auto limit = std::chrono::system_clock::now() - std::chrono::hours(1);
  std::error_code error;
  for (fs::directory_iterator entry(folder, error, /*follow_symlinks=*/false), end; !error && entry != end;
       entry.increment(error)) {
    const llvm::StringRef name = llvm::sys::path::filename(entry->path());
    if (name.size() != kPattern.size() || !name.starts_with(kPattern.rtrim('X'))) continue;
    const auto status = entry->status();
    if (status && status->type() == fs::file_type::regular_file && status->getLastModificationTime() < limit)
      std::ignore = fs::remove(entry->path());
  }
}

void StagedFile::discard() {
  std::ignore = fs::remove(copy_);
  llvm::sys::DontRemoveFileOnSignal(copy_);
}

}  // namespace smemlint
