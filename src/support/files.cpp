#include "smemlint/support/files.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include <algorithm>

#include "smemlint/support/error.h"

namespace smemlint {

std::string absolutePath(std::string_view path, std::string_view directory) {
  llvm::SmallString<256> result(path);
  llvm::sys::path::make_absolute(directory, result);
  // Keep "..", which does not cancel a symbolic link before it.
  llvm::sys::path::remove_dots(result);
  return std::string(result);
}

std::string canonicalPath(std::string_view path) {
  llvm::SmallString<256> result;
  if (llvm::sys::fs::real_path(path, result)) {
    result = path;
    llvm::sys::path::remove_dots(result, /*remove_dot_dot=*/true);
  }
  return std::string(result);
}

std::string inCanonicalFolder(std::string_view path) {
  return absolutePath(llvm::sys::path::filename(path), canonicalPath(llvm::sys::path::parent_path(path)));
}

bool liesUnder(std::string_view path, std::string_view directory) {
  if (directory.ends_with('/')) directory.remove_suffix(1);
  return path.starts_with(directory) && (path.size() == directory.size() || path[directory.size()] == '/');
}

bool couldName(std::string_view name, std::string_view file) {
  while (name.starts_with("../") || name.starts_with("./")) name.remove_prefix(name.find('/') + 1);
  return file.size() > name.size() && file.ends_with(name) && file[file.size() - name.size() - 1] == '/';
}

std::string repositoryOf(std::string_view path) {
  llvm::StringRef folder = path;
  while (!folder.empty() && !llvm::sys::fs::exists(folder + "/.git"))
    folder = llvm::sys::path::parent_path(folder);
  return folder.str();
}

std::string rootOf(const std::string& file, const std::string& directory) {
  if (std::string repository = repositoryOf(file); !repository.empty()) return repository;
  return !directory.empty() && liesUnder(file, directory) ? directory
                                                          : llvm::sys::path::parent_path(file).str();
}

std::string_view wayTo(std::string_view file, std::string_view other) {
  const std::size_t alike = std::ranges::mismatch(file, other).in1 - file.begin();
  return other.substr(file.substr(0, alike).rfind('/') + 1);
}

std::pair<std::size_t, std::size_t> distanceBetween(std::string_view file, std::string_view other) {
  return {std::ranges::count(wayTo(other, file), '/'), std::ranges::count(wayTo(file, other), '/')};
}

std::string displayPath(std::string_view path, std::string_view directory) {
  if (directory.ends_with('/')) directory.remove_suffix(1);
  const bool inside = path.size() > directory.size() && liesUnder(path, directory);
  return std::string(inside ? path.substr(directory.size() + 1) : path);
}

std::string readTextFile(const std::string& path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer) throw InputError("cannot read {}: {}", path, buffer.getError().message());
  const std::string_view bytes = (*buffer)->getBuffer();
  if (const std::string cause = whyNotText(bytes); !cause.empty()) throw InputError("{}: {}", path, cause);
  return std::string(withoutByteOrderMark(bytes));
}

std::string whyNotText(std::string_view bytes) {
  if (llvm::hasUTF16ByteOrderMark({bytes.data(), bytes.size()}))
    return "the file is encoded as UTF-16; save it as UTF-8";
  if (bytes.find('\0') != std::string_view::npos)
    return "the file holds NUL bytes: it is binary, or UTF-16 that must be saved as UTF-8";
  return {};
}

std::string_view withoutByteOrderMark(std::string_view text) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  return text.starts_with(kMark) ? text.substr(kMark.size()) : text;
}

}  // namespace smemlint
