#include "smemlint/fix/texts.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

#include "smemlint/support/staged_file.h"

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

void checkReplaceable(const std::string& path, std::string_view expected) {
  const auto present = llvm::MemoryBuffer::getFile(path);
  if (!present) throw InputError("cannot write {}: {}", path, present.getError().message());
  // Checks the mode bits too: a rename ignores them, and root passes `can_write`.
  const auto permissions = fs::getPermissions(path);
  if (!permissions || (*permissions & fs::all_write) == 0 || !fs::can_write(path))
    throw InputError("cannot write {}: it is read-only", path);
  if (std::string_view((*present)->getBuffer()) != expected) throw changedMeanwhile(path);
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

std::string withLineEndsOf(std::string_view text, std::uint32_t line, std::string_view addition) {
  const std::vector<std::size_t> starts = lineStarts(text);
  // If the last line has no line ending, use the previous line's.
  const std::string_view upToNext = text.substr(0, starts[std::min<std::size_t>(line, starts.size() - 1)]);
  const char* end = upToNext.ends_with("\r\n") ? "\r\n" : upToNext.ends_with('\r') ? "\r" : "\n";
  return llvm::join(splitLines(std::string(addition) + "\r\n"), end);
}

InputError changedMeanwhile(const std::string& path) {
  return InputError("cannot fix {}: it changed while it was analysed", path);
}

void replaceFiles(const Texts& originals, const Texts& edited) {
  std::map<std::string, StagedFile> staged;
  for (const auto& [path, text] : edited) staged.try_emplace(path, path, text);
  for (const auto& [path, text] : edited) checkReplaceable(path, originals.at(path));
  auto next = staged.begin();
  try {
    for (; next != staged.end(); ++next) next->second.commit();
  } catch (const InputError&) {
    for (const auto& [path, done] : llvm::make_range(staged.begin(), next))
      StagedFile(path, originals.at(path)).commit();
    throw;
  }
}

}  // namespace smemlint::fix
