#include "smemlint/report/fix_preview.h"

#include <algorithm>
#include <span>

namespace smemlint::report {
namespace {

/// Drops the lines at either end that stay as they are.
void trim(Hunk& hunk) {
  while (!hunk.removed.empty() && !hunk.added.empty() && hunk.removed.back() == hunk.added.back()) {
    hunk.removed.pop_back();
    hunk.added.pop_back();
  }
  const auto [removed, added] = std::ranges::mismatch(hunk.removed, hunk.added);
  hunk.line += removed - hunk.removed.begin();
  hunk.removed.erase(hunk.removed.begin(), removed);
  hunk.added.erase(hunk.added.begin(), added);
}

/// Makes one hunk of edits that each start on the line where the previous ends.
Hunk applyChain(std::span<const Edit> edits, SourceTexts& sources) {
  Hunk hunk{.file = edits.front().range.file, .line = edits.front().range.line};
  for (std::uint32_t line = hunk.line; line <= edits.back().range.endLine; ++line)
    hunk.removed.emplace_back(sources.line(hunk.file, line));

  std::string text;
  std::size_t copied = 0;
  std::string_view line;
  const auto offsetOf = [&](std::uint32_t column) { return std::min<std::size_t>(column - 1, line.size()); };
  for (const Edit& edit : edits) {
    line = sources.line(hunk.file, edit.range.line);
    text += line.substr(0, std::max(copied, offsetOf(edit.range.column))).substr(copied);
    text += edit.text;
    line = sources.line(hunk.file, edit.range.endLine);
    copied = offsetOf(edit.range.endColumn);
  }
  text += line.substr(copied);
  hunk.added = splitLines(text + '\n');
  trim(hunk);
  return hunk;
}

}  // namespace

std::vector<Hunk> previewFix(const Fix& fix, SourceTexts& sources) {
  std::vector<Edit> edits = fix.edits;
  std::ranges::stable_sort(edits, {}, &Edit::range);
  std::vector<Hunk> hunks;
  for (auto first = edits.begin(); first != edits.end();) {
    auto last = std::adjacent_find(first, edits.end(), [](const Edit& a, const Edit& b) {
      return a.range.file != b.range.file || a.range.endLine != b.range.line;
    });
    if (last != edits.end()) ++last;
    hunks.push_back(applyChain({first, last}, sources));
    first = last;
  }
  return hunks;
}

}  // namespace smemlint::report
