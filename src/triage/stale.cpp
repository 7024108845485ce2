#include "smemlint/triage/stale.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

#include "smemlint/support/files.h"
#include "smemlint/support/text.h"
#include "smemlint/triage/suppressions.h"

namespace smemlint::triage {
namespace {

/// Decides whether the run checked enough code to conclude that an absent finding is gone.
class RunCoverage {
 public:
  RunCoverage(const Results& results, const Coverage& covers, const TriagePolicy& policy,
              SourceTexts& sources)
      : covers_(covers), policy_(policy), sources_(sources) {
    // After a failed parse, no header counts as fully checked.
    const bool allParsed =
        llvm::all_of(results, [](const auto& unit) { return unit.second.failure.empty(); });
    for (const auto& [file, result] : results) {
      CheckedExtent extent = result.errorsBearOnKernels ? CheckedExtent::Damaged : CheckedExtent::Whole;
      for (const KernelResult& kernel : result.kernels) {
        const bool isSkipped = kernel.verdict() == Verdict::Skipped;
        if (isSkipped) extent = std::min(extent, CheckedExtent::SomeKernels);
        isSkipped_[{kernel.where.file, validUtf8(plainKernelName(kernel.name))}] |= isSkipped;
      }
      enter(file, result.failure.empty() ? extent : CheckedExtent::None);
      for (const std::string& header : result.includedFiles)
        enter(header, allParsed ? extent : CheckedExtent::None);
    }
  }

  [[nodiscard]] auto files() const { return llvm::make_first_range(extents_); }
  [[nodiscard]] bool holdsAllOf(const std::string& file) const { return reaches(file, CheckedExtent::Whole); }

  [[nodiscard]] bool wouldShow(const Baseline::Entry& entry, const std::string& file) const {
    if (!llvm::sys::fs::exists(file)) return true;
    const bool isSkip = entry.line.rule == Baseline::kSkipped;
    if (!extents_.contains(file) || (!isSkip && !policy_.enables(file, entry.line.rule))) return false;
    if (!isSkip && standsUnderCondition(entry, file)) return false;
    if (entry.kernel.empty()) return holdsAllOf(file);
    const auto kernel = isSkipped_.find({file, entry.kernel});
    // A kernel that was not seen is gone only if its name is: other flags may compile it.
    if (kernel == isSkipped_.end())
      return !spells(file, entry.kernel) && reaches(file, CheckedExtent::Damaged);
    return !kernel->second && reaches(file, isSkip ? CheckedExtent::Damaged : CheckedExtent::SomeKernels);
  }

 private:
  enum class CheckedExtent : std::uint8_t { None, Damaged, SomeKernels, Whole };

  void enter(const std::string& file, CheckedExtent extent) {
    CheckedExtent& least = extents_.try_emplace(file, extent).first->second;
    least = std::min(least, extent);
  }

  [[nodiscard]] bool reaches(const std::string& file, CheckedExtent extent) const {
    return extents_.at(file) >= extent && !policy_.excludes(file) && covers_(file);
  }

  [[nodiscard]] bool spells(const std::string& file, llvm::StringRef kernel) const {
    const llvm::StringRef name = kernel.substr(kernel.rfind(':') + 1);
    return llvm::any_of(sources_.lines(file), [&](const std::string& line) { return hasWord(line, name); });
  }

  /// Whether the entry's line stands under an #if within its function, so that another build may have it.
  [[nodiscard]] bool standsUnderCondition(const Baseline::Entry& entry, const std::string& file) const {
    int depth = 0;
    for (const auto [index, line] : llvm::enumerate(sources_.lines(file))) {
      if (llvm::StringRef text = llvm::StringRef(line).ltrim(); text.consume_front("#"))
        depth = std::max(0, depth + (text.ltrim().starts_with("if")      ? 1
                                     : text.ltrim().starts_with("endif") ? -1
                                                                         : 0));
      else if (hasWord(line, "__global__") || hasWord(line, "__device__"))
        depth = 0;
      else if (depth > 0 &&
               identify(entry.line.rule, {file, static_cast<std::uint32_t>(index + 1)}, "/", sources_).code ==
                   entry.line.code)
        return true;
    }
    return false;
  }

  const Coverage& covers_;
  const TriagePolicy& policy_;
  SourceTexts& sources_;
  std::map<std::string, CheckedExtent> extents_;
  std::map<std::pair<std::string, std::string>, bool> isSkipped_;  ///< By file and kernel name.
};

class StaleSuppressionFinder {
 public:
  StaleSuppressionFinder(const Results& results, const Coverage& covers,
                         std::span<const std::string_view> rules, const TriagePolicy& policy,
                         SourceTexts& sources)
      : coverage_(results, covers, policy, sources), rules_(rules), policy_(policy), sources_(sources) {
    for (const auto& [file, result] : results) llvm::append_range(findings_, result.findings);
  }

  std::vector<LocatedMessage> run() {
    std::set<const Baseline*> baselines;
    for (const std::string& file : coverage_.files()) {
      if (policy_.excludes(file)) continue;
      reviewComments(file);
      const Baseline* baseline = policy_.baselineFor(file);
      if (baseline != nullptr && baselines.insert(baseline).second) reviewEntries(*baseline);
    }
    return std::move(notices_);
  }

 private:
  void reviewComments(const std::string& file) {
    const Suppressions comments(sources_.lines(file));
    for (const Suppressions::Range& range : comments.ranges()) {
      const Location where{file, range.commentLine, range.commentColumn};
      for (const std::string& name : range.rules) {
        const std::string hint = llvm::is_contained(rules_, name) || name.find('*') != std::string::npos
                                     ? ""
                                     : suggestion(name, rules_);
        if (!hint.empty() && coverage_.holdsAllOf(file))
          notices_.push_back({where, fmt::format("there is no rule '{}'{}", name, hint)});
      }
      if (isForEnabledRules(range, file) && !hidesAnything(range, file) && coverage_.holdsAllOf(file))
        notices_.push_back(
            {where, "this comment hides no finding; remove it, unless another build needs it"});
    }
  }

  /// True if the NOLINT names rules, all enabled. A bare NOLINT may be meant for another linter.
  [[nodiscard]] bool isForEnabledRules(const Suppressions::Range& range, const std::string& file) const {
    const auto named =
        llvm::make_filter_range(rules_, [&](std::string_view rule) { return range.names(rule); });
    return !named.empty() && !llvm::is_contained(range.rules, "*") &&
           llvm::all_of(named, [&](std::string_view rule) { return policy_.enables(file, rule); });
  }

  [[nodiscard]] bool hidesAnything(const Suppressions::Range& range, const std::string& file) const {
    return llvm::any_of(findings_, [&](const Finding& finding) {
      const auto isThere = [&](const Location& place) {
        return place.file == file && range.covers(place.line, finding.rule);
      };
      return isThere(finding.where) || isThere(finding.origin);
    });
  }

  void reviewEntries(Baseline unused) {
    StatementText code(sources_);
    // Match unmerged findings: a run on fewer files may report a bug at any of its locations.
    std::set<std::pair<Place, std::string>> served;
    for (Finding finding : findings_) {
      // Ignore races: an entry is not stale just because its finding gained one.
      finding.races.clear();
      const std::pair key(placeOf(finding.where), finding.rule);
      if (!served.contains(key) && (unused.take(finding, code) || unused.takeLine(finding, sources_)))
        served.insert(key);
      unused.takeOrigin(finding, sources_, code);
    }
    for (const Baseline::Entry& entry : unused.entries()) {
      if (!coverage_.wouldShow(entry, unused.fileOf(entry))) continue;
      notices_.push_back(
          {{.file = unused.path()},
           fmt::format("the {} of '{}' in {} is no longer found; --write-baseline drops its entry",
                       entry.line.rule, entry.line.code, entry.line.file)});
    }
  }

  RunCoverage coverage_;
  std::span<const std::string_view> rules_;
  const TriagePolicy& policy_;
  SourceTexts& sources_;
  std::vector<Finding> findings_;
  std::vector<LocatedMessage> notices_;
};

}  // namespace

std::vector<LocatedMessage> findStaleSuppressions(const Results& results, const Coverage& covers,
                                                  std::span<const std::string_view> rules,
                                                  const TriagePolicy& policy, SourceTexts& sources) {
  return StaleSuppressionFinder(results, covers, rules, policy, sources).run();
}

void forgetExamined(Baseline& baseline, const Results& results, const Coverage& covers,
                    const TriagePolicy& policy, SourceTexts& sources) {
  const RunCoverage examined(results, covers, policy, sources);
  baseline.forget(
      [&](const Baseline::Entry& entry) { return examined.wouldShow(entry, baseline.fileOf(entry)); });
}

}  // namespace smemlint::triage
