#include <fmt/format.h>

#include <algorithm>

#include "smemlint/fix/texts.h"

namespace smemlint::fix {
namespace {

using Lines = std::vector<std::string_view>;

constexpr std::size_t kContext = 3;

struct DiffLine {
  char mark;  ///< ' ', '-' or '+'
  std::string_view line;
};

/// Splits text into lines, keeping the line endings, which `patch` compares too.
Lines linesOf(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

/// Myers's diff algorithm. `reach[d][i]` counts the lines of `before` consumed with d edits, i of them
/// deletions.
std::vector<DiffLine> align(const Lines& before, const Lines& after) {
  std::vector<std::vector<std::size_t>> reach;
  const auto endsInAddition = [&](std::size_t d, std::size_t i) {
    return i == 0 || (i != d && reach[d - 1][i - 1] < reach[d - 1][i]);
  };
  const auto start = [&](std::size_t d, std::size_t i) {
    return d == 0 ? 0 : endsInAddition(d, i) ? reach[d - 1][i] : reach[d - 1][i - 1] + 1;
  };
  std::size_t removals = 0;
  for (bool done = false; !done;) {
    const std::size_t d = reach.size();
    reach.emplace_back();
    for (std::size_t i = 0; i <= d && !done; ++i) {
      std::size_t x = start(d, i);
      std::size_t y = x + d - 2 * i;
      for (; x < before.size() && y < after.size() && before[x] == after[y]; ++y) ++x;
      reach[d].push_back(x);
      done = x == before.size() && y == after.size();
      removals = i;
    }
  }

  std::vector<DiffLine> rows;
  for (std::size_t d = reach.size(); d-- > 0;) {
    const std::size_t first = start(d, removals);
    for (std::size_t x = reach[d][removals]; x > first; --x) rows.push_back({' ', before[x - 1]});
    if (d == 0) break;
    if (endsInAddition(d, removals)) {
      rows.push_back({'+', after[first + d - 2 * removals - 1]});
    } else {
      rows.push_back({'-', before[first - 1]});
      --removals;
    }
  }
  std::ranges::reverse(rows);
  return rows;
}

std::string hunk(std::span<const DiffLine> rows, std::size_t begin, std::size_t end) {
  const std::span<const DiffLine> shown = rows.subspan(begin, end - begin);
  const auto range = [&](char absent) {
    const std::size_t skipped = begin - std::ranges::count(rows.first(begin), absent, &DiffLine::mark);
    const std::size_t count = shown.size() - std::ranges::count(shown, absent, &DiffLine::mark);
    return fmt::format("{},{}", count == 0 ? skipped : skipped + 1, count);
  };
  std::string text = fmt::format("@@ -{} +{} @@\n", range('+'), range('-'));
  for (const auto& [mark, line] : shown)
    text += fmt::format("{}{}{}", mark, line, line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
  return text;
}

/// Formats a file name as Git does: quoted if necessary, and followed by a tab if it has a space.
std::string headerName(const std::string& name) {
  std::string escaped;
  for (const unsigned char c : name) {
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += c < ' ' ? fmt::format("\\{:03o}", c) : std::string(1, static_cast<char>(c));
  }
  if (escaped != name || name.ends_with(' ')) return '"' + escaped + '"';
  return name.find(' ') != std::string::npos ? name + '\t' : name;
}

}  // namespace

std::string unifiedDiff(const std::string& name, std::string_view before, std::string_view after) {
  if (before == after) return {};
  const std::vector<DiffLine> rows = align(linesOf(before), linesOf(after));
  std::string text = fmt::format("--- {}\n+++ {}\n", headerName("a/" + name), headerName("b/" + name));
  for (std::size_t first = 0; first < rows.size(); ++first) {
    if (rows[first].mark == ' ') continue;
    std::size_t last = first;
    for (std::size_t next = first; next < rows.size() && next <= last + 2 * kContext + 1; ++next) {
      if (rows[next].mark != ' ') last = next;
    }
    text += hunk(rows, first - std::min(first, kContext), std::min(last + kContext + 1, rows.size()));
    first = last;
  }
  return text;
}

}  // namespace smemlint::fix
