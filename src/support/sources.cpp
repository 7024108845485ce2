#include "smemlint/support/sources.h"

#include <llvm/Support/MemoryBuffer.h>

namespace smemlint {

std::optional<std::string> currentText(const std::string& file, const Texts& unsaved) {
  if (const auto text = unsaved.find(file); text != unsaved.end()) return text->second;
  const auto buffer = llvm::MemoryBuffer::getFile(file);
  return buffer ? std::optional((*buffer)->getBuffer().str()) : std::nullopt;
}

SourceTexts::SourceTexts(const Texts& unsaved) {
  for (const auto& [file, text] : unsaved) add(file, text);
}

void SourceTexts::add(const std::string& file, std::string_view text) { files_[file] = splitLines(text); }

const std::vector<std::string>& SourceTexts::lines(const std::string& file) {
  const auto [entry, isNew] = files_.try_emplace(file);
  if (isNew) entry->second = splitLines(currentText(file, {}).value_or(""));
  return entry->second;
}

std::string_view SourceTexts::line(const std::string& file, std::uint32_t number) {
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
