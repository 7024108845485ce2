#include "smemlint/support/sources.h"

#include <llvm/Support/MemoryBuffer.h>

namespace smemlint {

void Sources::add(const std::string& file, std::string_view text) { files_[file] = splitLines(text); }

const std::vector<std::string>& Sources::lines(const std::string& file) {
  const auto [entry, isNew] = files_.try_emplace(file);
  if (isNew) {
    if (const auto buffer = llvm::MemoryBuffer::getFile(file))
      entry->second = splitLines((*buffer)->getBuffer());
  }
  return entry->second;
}

std::string_view Sources::line(const std::string& file, std::uint32_t number) {
  const std::vector<std::string>& all = lines(file);
  if (number == 0 || number > all.size()) return {};
  return all[number - 1];
}

std::vector<std::string> splitLines(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    const std::size_t end = text.find_first_of("\r\n");
    lines.emplace_back(text.substr(0, end));
    if (end == std::string_view::npos) break;
    text.remove_prefix(end + (text.substr(end, 2) == "\r\n" ? 2 : 1));
  }
  return lines;
}

}  // namespace smemlint
