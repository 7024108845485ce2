#include "smemlint/triage/suppressions.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/GlobPattern.h>

#include <algorithm>

#include "smemlint/triage/code_text.h"

namespace smemlint::triage {
namespace {

using llvm::StringRef;

constexpr StringRef kKeyword = "NOLINT";

/// Name prefixes of clang-tidy and cpplint checks.
constexpr StringRef kOtherLinters =
    "abseil- altera- android- boost- bugprone- cert- clang- concurrency- cppcoreguidelines- darwin- fuchsia- "
    "google- hicpp- linuxkernel- llvm- llvmlibc- misc- modernize- mpi- objc- openmp- performance- "
    "portability- "
    "readability- zircon- build/ legal/ readability/ runtime/ whitespace/";

/// Words before and after NOLINT that mark it as prose.
constexpr StringRef kLeadIns = "a add an any the put remove use with without write";
constexpr StringRef kPredicates = "can cannot comments does has hides is must only should was will would";

bool isNamePart(char c) { return llvm::isAlnum(c) || c == '_'; }

std::vector<std::string> itemsOf(StringRef list, StringRef separators) {
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(list, words, separators);
  std::vector<std::string> items;
  for (const StringRef word : words) items.push_back(word.trim().str());
  std::ranges::sort(items);
  return items;
}

/// Whether a word after this text starts the comment, or a new clause of it.
bool opensClause(StringRef before) {
  before = before.rtrim();
  return before.empty() || StringRef("/*!<#.,;:-)").contains(before.back());
}

/// True in prose such as "never add NOLINT" or "NOLINT is not needed".
bool isSpokenOf(StringRef before, StringRef after) {
  const std::string previous = before.rtrim().rsplit(' ').second.lower();
  const std::string next = after.ltrim().take_while(llvm::isAlpha).lower();
  return llvm::is_contained(llvm::split(kLeadIns, ' '), previous) ||
         llvm::is_contained(llvm::split(kPredicates, ' '), next) ||
         (after.starts_with("-") && after.size() > 1 && llvm::isAlpha(after[1]));
}

/// The rules that a NOLINT names; none in prose or if its list is unclosed.
std::vector<std::string> rulesNamed(StringRef before, StringRef after) {
  after = after.split("*/").first.split(kKeyword).first.split("//").first.rtrim(" \t\\");
  if (isSpokenOf(before, after)) return {};
  const bool opens = opensClause(before);
  if (after.consume_front("(")) {
    const StringRef rest = after.split(')').second.ltrim();
    const bool endsClause = rest.empty() || StringRef(":-.").contains(rest.front());
    return after.contains(')') && (opens || endsClause) ? itemsOf(after.split(')').first, ",")
                                                        : std::vector<std::string>();
  }
  if (!opens) return {};
  // The rest is a reason, or a rule list without parentheses.
  const std::vector<std::string> words = itemsOf(after, " \t,:;.()[]=");
  const auto isOtherCheck = [](StringRef word) {
    return llvm::any_of(llvm::split(kOtherLinters, ' '),
                        [&](StringRef prefix) { return word.starts_with(prefix); });
  };
  const auto looksLikeRule = [](StringRef word) { return word.trim('-').contains('-'); };
  const bool isList = after.ltrim().starts_with(":")
                          ? llvm::all_of(words, isOtherCheck)
                          : llvm::any_of(words, isOtherCheck) || llvm::all_of(words, looksLikeRule);
  return isList && !words.empty() ? words : std::vector<std::string>{"*"};
}

bool matches(StringRef glob, std::string_view rule) {
  const auto pattern = llvm::expectedToOptional(llvm::GlobPattern::create(glob));
  return pattern && pattern->match(rule);
}

}  // namespace

bool Suppressions::Range::names(std::string_view rule) const {
  const auto exempts = [&](StringRef glob) {
    return glob.consume_front("-") && glob != "*" && matches(glob, rule);
  };
  return llvm::any_of(rules, [&](StringRef glob) { return matches(glob, rule); }) &&
         llvm::none_of(rules, exempts);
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
  const StringRef text = comment;
  for (std::size_t at = text.find(kKeyword); at != StringRef::npos; at = text.find(kKeyword, at + 1)) {
    if (at > 0 && isNamePart(text[at - 1])) continue;
    const StringRef kind = text.drop_front(at + kKeyword.size()).take_while(isNamePart);
    const StringRef after = text.drop_front(at + kKeyword.size() + kind.size());
    std::vector<std::string> rules = rulesNamed(text.take_front(at), after);
    // Accept NOLINTEND even in what looks like prose: closing a block hides nothing extra.
    if (rules.empty() && kind == "END" && !after.starts_with("(")) rules = {"*"};
    if (rules.empty()) continue;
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
