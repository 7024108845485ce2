#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <map>

#include "smemlint/report/rule_pages.h"
#include "smemlint/support/sources.h"

namespace smemlint::report {
namespace {

using llvm::StringRef;
using Row = std::vector<std::string>;

constexpr std::size_t kWidth = 100;

std::string withoutMarks(std::string text) {
  for (const char* pattern : {R"(\[([^]`]*|`[^`]*`)\]\([-a-z./#]*\))", R"(\*\*([^*]+)\*\*)", "`([^`]*)`"}) {
    for (const llvm::Regex mark(pattern); mark.match(text);) text = mark.sub("\\1", text);
  }
  return text;
}

/// Wraps `words` after `lead`, with a hanging indent.
std::string wrapped(const std::string& lead, StringRef words) {
  std::string text = lead;
  std::size_t column = lead.size();
  llvm::SmallVector<StringRef> all;
  llvm::SplitString(words, all);
  for (const StringRef word : all) {
    if (column > lead.size()) {
      const bool fits = column + word.size() < kWidth;
      text += fits ? " " : '\n' + std::string(lead.size(), ' ');
      column = fits ? column + 1 : lead.size();
    }
    text += word;
    column += word.size();
  }
  return text + '\n';
}

std::string table(const std::vector<std::string>& lines) {
  std::vector<Row> rows;
  std::vector<std::size_t> widths;
  for (const StringRef line : lines) {
    if (line.starts_with("|-")) continue;
    Row& row = rows.emplace_back();
    for (const StringRef cell : llvm::split(line.trim('|'), " | ")) {
      row.push_back(withoutMarks(cell.trim().str()));
      widths.resize(std::max(widths.size(), row.size()));
      widths[row.size() - 1] = std::max(widths[row.size() - 1], row.back().size());
    }
  }
  std::string text;
  for (const Row& row : rows) {
    std::string lead = "  ";
    for (const auto [cell, width] : llvm::zip(llvm::drop_end(row), widths))
      lead += fmt::format("{:<{}}  ", cell, width);
    text += lead.size() < kWidth / 2 ? wrapped(lead, row.back()) : wrapped("  ", llvm::join(row, ": "));
  }
  return text;
}

std::string list(const std::vector<std::string>& lines) {
  std::vector<std::string> items;
  for (const std::string& line : lines) {
    if (line.starts_with("- "))
      items.push_back(line.substr(2));
    else
      items.back() += line;
  }
  std::string text;
  for (const std::string& item : items) text += wrapped("  - ", withoutMarks(item));
  return text;
}

std::string block(const std::vector<std::string>& lines) {
  if (lines.empty()) return {};
  const StringRef first = lines.front();
  if (first.starts_with("#"))
    return first.starts_with("##") ? first.ltrim("# ").upper() + '\n' : first.ltrim("# ").str() + '\n';
  if (first.starts_with("|")) return table(lines);
  if (first.starts_with("- ")) return list(lines);
  return wrapped("", withoutMarks(llvm::join(lines, " ")));
}

}  // namespace

std::string plainPage(std::string_view markdown) {
  std::string text;
  std::vector<std::string> pending;
  bool inCode = false;
  for (const std::string& line : splitLines(markdown)) {
    if (line.starts_with("```")) {
      inCode = !inCode;
      text += line.ends_with(" bad") ? "Reported:\n\n" : line.ends_with(" good") ? "Correct:\n\n" : "";
    } else if (inCode) {
      text += line.empty() ? "\n" : "    " + line + '\n';
    } else if (line.empty()) {
      text += block(std::exchange(pending, {})) + '\n';
    } else {
      pending.push_back(line);
    }
  }
  return text + block(pending);
}

std::string_view rulePage(std::string_view id) {
  static const std::map<std::string_view, std::string_view> pages{
#include "rule_pages.inc"
  };
  const auto page = pages.find(id);
  return page == pages.end() ? std::string_view() : page->second;
}

}  // namespace smemlint::report
