#include "smemlint/fix/texts.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>

#include "smemlint/support/error.h"
#include "smemlint/support/sources.h"

namespace smemlint::fix {
namespace {

namespace fs = llvm::sys::fs;

std::vector<std::size_t> lineStarts(std::string_view text) {
  std::vector<std::size_t> starts{0};
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\n' || (text[at] == '\r' && text.substr(at, 2) != "\r\n")) starts.push_back(at + 1);
  }
  return starts;
}

void check(const std::string& path, std::error_code error) {
  if (error) throw InputError("cannot write {}: {}", path, error.message());
}

fs::file_status statusOf(const std::string& path) {
  fs::file_status status;
  check(path, fs::status(path, status));
  return status;
}

std::error_code fill(const fs::TempFile& file, std::string_view text, const fs::file_status& model) {
  llvm::raw_fd_ostream out(file.FD, /*shouldClose=*/false);
  out << text;
  out.flush();
  if (const std::error_code error = out.error()) {
    out.clear_error();
    return error;
  }
  // Only the superuser may give a file away, and others keep it.
  std::ignore = fs::changeFileOwnership(file.FD, model.getUser(), model.getGroup());
  return fs::setPermissions(file.FD, model.permissions());
}

}  // namespace

std::string applyEdits(std::string_view text, std::span<const Edit> edits) {
  const std::vector<std::size_t> starts = lineStarts(text);
  const auto offsetOf = [&](std::uint32_t line, std::uint32_t column) {
    return line > starts.size() ? text.size() : std::min(starts[line - 1] + column - 1, text.size());
  };
  std::vector<Edit> sorted(edits.begin(), edits.end());
  std::ranges::stable_sort(sorted, {}, &Edit::range);
  std::string result;
  std::size_t copied = 0;
  for (const auto& [range, replacement] : sorted) {
    result += text.substr(0, std::max(copied, offsetOf(range.line, range.column))).substr(copied);
    result += replacement;
    copied = std::max(copied, offsetOf(range.endLine, range.endColumn));
  }
  return result += text.substr(copied);
}

std::string withLineEndsOf(std::string_view text, std::string_view addition) {
  const std::size_t first = text.find_first_of("\r\n");
  const std::string_view end = first == std::string_view::npos   ? "\n"
                               : text.substr(first, 2) == "\r\n" ? "\r\n"
                                                                 : text.substr(first, 1);
  return llvm::join(splitLines(std::string(addition) + "\r\n"), end);
}

void checkReplaceable(const std::string& path, std::string_view expected) {
  // Renaming needs no right to the file itself, and the superuser has every right.
  if ((statusOf(path).permissions() & fs::all_write) == 0 || !fs::can_write(path))
    throw InputError("cannot write {}: it is read-only", path);
  const auto present = llvm::MemoryBuffer::getFile(path);
  check(path, present.getError());
  if (std::string_view((*present)->getBuffer()) != expected)
    throw InputError("cannot write {}: it changed while it was analysed", path);
}

void replaceFile(const std::string& path, std::string_view text) {
  const fs::file_status status = statusOf(path);
  auto temporary = fs::TempFile::create(path + ".smemlint-%%%%%%", fs::owner_read | fs::owner_write);
  if (!temporary) check(path, llvm::errorToErrorCode(temporary.takeError()));
  if (const std::error_code error = fill(*temporary, text, status)) {
    llvm::consumeError(temporary->discard());
    check(path, error);
  }
  check(path, llvm::errorToErrorCode(temporary->keep(path)));
}

}  // namespace smemlint::fix
