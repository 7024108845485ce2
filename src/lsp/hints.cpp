#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "smemlint/report/names.h"
#include "smemlint/support/text.h"
#include "smemlint/triage/merge.h"
#include "view.h"

namespace smemlint::lsp {
namespace {

constexpr std::size_t kMaxParagraphs = 8;

std::string escaped(std::string_view text) {
  std::string markdown;
  for (const char c : report::foldTemplateArguments(text)) {
    if (llvm::StringRef("\\`*_[]<>&~|#!").contains(c)) markdown += '\\';
    markdown += c;
  }
  return markdown;
}

std::string code(std::string_view name) {
  std::string text = report::foldTemplateArguments(name);
  std::erase(text, '`');
  return '`' + text + '`';
}

std::string describe(const KernelResult& kernel) {
  std::string text = fmt::format("{} is **{}**", code(kernel.name), report::nameOf(kernel.verdict()));
  if (kernel.verdict() != Verdict::Flagged && !kernel.reason.empty()) text += ": " + escaped(kernel.reason);
  text += fmt::format(". It takes {} of static shared memory", counted(kernel.staticSharedBytes, "byte"));
  if (kernel.usage && kernel.usage->dynamic)
    text += fmt::format(", and {} of dynamic", counted(kernel.usage->dynamic->bytes, "byte"));
  return text + '.';
}

std::string describe(const SharedRegion& region, std::string_view kind, const KernelResult& kernel) {
  return fmt::format("{} takes {} at offset {} of the {} shared memory of {}, which is **{}**.",
                     code(region.name), counted(region.bytes, "byte"), region.offset, kind, code(kernel.name),
                     report::nameOf(kernel.verdict()));
}

/// The byte range of the identifier at a UTF-16 column.
std::pair<std::size_t, std::size_t> nameAround(std::string_view line, int character) {
  const auto inName = [&](std::size_t at) {
    return at < line.size() && (llvm::isAlnum(line[at]) || line[at] == '_' || !llvm::isASCII(line[at]));
  };
  for (std::size_t begin = 0, end = 0; begin < line.size(); begin = end + 1) {
    for (end = begin; inName(end);) ++end;
    if (std::cmp_less_equal(character, utf16Column(line, end + 1) - 1)) return {begin, end};
  }
  return {};
}

}  // namespace

std::vector<DocumentReport::Hint> hintsFor(const std::string& file, std::span<const KernelResult> kernels) {
  std::vector<DocumentReport::Hint> hints;
  const auto add = [&](std::string_view name, const Location& where, std::string markdown) {
    hints.push_back(
        {std::string(name), where.file == file ? static_cast<int>(where.line) - 1 : -1, std::move(markdown)});
  };
  for (const KernelResult& kernel : kernels) {
    add(triage::plainKernelName(kernel.name), kernel.where, describe(kernel));
    if (!kernel.usage) continue;
    for (const SharedRegion& region : kernel.usage->variables)
      add(region.name, region.where, describe(region, "static", kernel));
    if (!kernel.usage->dynamic) continue;
    for (const SharedRegion& region : kernel.usage->dynamic->parts)
      add(region.name, region.where, describe(region, "dynamic", kernel));
  }
  return hints;
}

llvm::json::Value hoverAt(std::span<const DocumentReport::Hint> hints, std::string_view line,
                          llvm::lsp::Position position) {
  const auto [begin, end] = nameAround(line, position.character);
  // Pick the name's last declaration at or before the cursor.
  std::map<int, std::vector<std::string>> byLine;
  for (const DocumentReport::Hint& hint : hints) {
    if (begin != end && hint.name == line.substr(begin, end - begin))
      byLine[hint.line].push_back(hint.markdown);
  }
  if (byLine.empty()) return nullptr;
  const auto later = byLine.upper_bound(position.line);
  std::vector<std::string> paragraphs = (later == byLine.begin() ? later : std::prev(later))->second;
  if (const std::size_t all = paragraphs.size(); all > kMaxParagraphs) {
    paragraphs.resize(kMaxParagraphs);
    paragraphs.push_back(fmt::format("And {} more.", all - kMaxParagraphs));
  }
  return llvm::json::Object{
      {"contents", llvm::json::Object{{"kind", "markdown"}, {"value", llvm::join(paragraphs, "\n\n")}}}};
}

}  // namespace smemlint::lsp
