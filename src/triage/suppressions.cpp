#include "smemlint/triage/suppressions.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/GlobPattern.h>

#include <algorithm>

#include "smemlint/triage/comments.h"

namespace smemlint::triage {
namespace {

using llvm::StringRef;

/// No list names every rule. A list that is not closed names none.
std::vector<std::string> ruleList(StringRef text) {
  if (!text.consume_front("(")) return {"*"};
  if (!text.contains(')')) return {};
  std::vector<std::string> rules;
  for (const StringRef rule : llvm::split(text.split(')').first, ',')) rules.push_back(rule.trim().str());
  std::ranges::sort(rules);
  return rules;
}

}  // namespace

bool Suppressions::Range::names(std::string_view rule) const {
  return llvm::any_of(rules, [&](const std::string& glob) {
    const auto pattern = llvm::expectedToOptional(llvm::GlobPattern::create(glob));
    return pattern && pattern->match(rule);
  });
}

Suppressions::Suppressions(std::span<const std::string> lines) {
  CommentScanner scanner;
  std::uint32_t number = 0;
  for (const std::string& line : lines) {
    ++number;
    for (const StringRef comment : scanner.commentsOn(line))
      readComment(comment, number, comment.data() - line.data() + 1);
  }
}

void Suppressions::readComment(std::string_view comment, std::uint32_t line, std::uint32_t column) {
  constexpr StringRef kPrefix = "NOLINT";
  for (StringRef rest = comment; rest.contains(kPrefix);) {
    rest = rest.split(kPrefix).second;
    const StringRef kind = rest.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
    const std::vector<std::string> rules = ruleList(rest.drop_front(kind.size()));
    if (kind.empty()) {
      ranges_.push_back({line, line, rules, line, column});
    } else if (kind == "NEXTLINE") {
      ranges_.push_back({line + 1, line + 1, rules, line, column});
    } else if (kind == "BEGIN") {
      open_.push_back({line, line, rules, line, column});
    } else if (kind == "END") {
      const auto begin = std::ranges::find(open_.rbegin(), open_.rend(), rules, &Range::rules);
      if (begin == open_.rend()) continue;
      ranges_.push_back({begin->firstLine, line, rules, begin->commentLine, begin->commentColumn});
      open_.erase(std::next(begin).base());
    }
  }
}

bool Suppressions::covers(std::uint32_t line, std::string_view rule) const {
  return llvm::any_of(ranges_, [&](const Range& range) { return range.covers(line, rule); });
}

}  // namespace smemlint::triage
