#include "outcome.h"

#include <llvm/ADT/STLExtras.h>

#include "smemlint/support/sources.h"

namespace smemlint::fix {
namespace {

/// A finding's second location: the earlier access, or the branch.
const Location& partner(const Finding& finding) {
  return finding.partner.valid() ? finding.partner : finding.where;
}

/// Matches findings before and after edits, by mapping line numbers.
class FindingMatcher {
 public:
  explicit FindingMatcher(std::span<const Edit> edits) : edits_(edits.begin(), edits.end()) {
    std::ranges::stable_sort(edits_, {}, &Edit::range);
  }

  [[nodiscard]] bool same(const Finding& old, const Finding& now) const {
    return old.rule == now.rule && ((became(old.where, now.where) && became(partner(old), partner(now))) ||
                                    (became(old.where, partner(now)) && became(partner(old), now.where)));
  }

  /// Whether `old` mentions both locations of `now`. An edit may change which access a finding names first.
  [[nodiscard]] bool covers(const Finding& old, const Finding& now) const {
    const auto mentions = [&](const Location& place) {
      return became(old.where, place) || llvm::any_of(old.related, [&](const LocatedMessage& remark) {
               return became(remark.where, place);
             });
    };
    return old.rule == now.rule && (old.severity != Severity::Note || now.severity == Severity::Note) &&
           mentions(now.where) && mentions(partner(now));
  }

 private:
  /// Whether the edits map line `old` to `now`. An edit's new lines match any line that it replaced.
  [[nodiscard]] bool became(const Location& old, const Location& now) const {
    if (old.file != now.file) return false;
    std::int64_t shift = 0;
    for (const auto& [range, text] : edits_) {
      if (range.file != now.file) continue;
      const std::int64_t first = range.line + shift;
      const std::int64_t added = std::ssize(splitLines(text + "\r\n")) - 1;
      if (now.line < first) break;
      if (now.line <= first + added) return range.line <= old.line && old.line <= range.endLine;
      shift += added - (range.endLine - range.line);
    }
    return old.line == now.line - shift;
  }

  std::vector<Edit> edits_;
};

bool isExamined(const FileResult& result, const std::string& name) {
  return llvm::any_of(result.kernels, [&](const KernelResult& kernel) {
    return kernel.name == name && kernel.verdict() != Verdict::Skipped;
  });
}

}  // namespace

RecheckResult compare(const FileResult& before, const FileResult& after, std::span<const Edit> edits,
                      std::span<const Finding* const> targets) {
  RecheckResult outcome{.broken = !after.failure.empty() ||
                                  after.compileErrors.size() > before.compileErrors.size()};
  for (const KernelResult& kernel : before.kernels) {
    if (kernel.verdict() != Verdict::Skipped && !isExamined(after, kernel.name))
      outcome.harmedKernels.insert(kernel.name);
  }

  const FindingMatcher matcher(edits);
  const FindingMatcher unedited({});
  for (const Finding& now : after.findings) {
    bool known = false;
    bool ofTargetRule = false;
    for (const Finding* target : targets) {
      ofTargetRule |= target->rule == now.rule;
      if (!matcher.same(*target, now)) continue;
      outcome.remaining.insert(target);
      known = true;
    }
    known |= llvm::any_of(before.findings, [&](const Finding& old) {
      return matcher.covers(old, now) &&
             llvm::none_of(targets, [&](const Finding* target) { return unedited.same(*target, old); });
    });
    // Ignore a new note, unless it comes from the rule being fixed: then the edit only lowered the severity.
    if (!known && (now.severity != Severity::Note || ofTargetRule)) outcome.harmedKernels.insert(now.kernel);
  }
  return outcome;
}

}  // namespace smemlint::fix
