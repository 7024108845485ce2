#include "smemlint/triage/stale.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

#include "smemlint/support/files.h"
#include "smemlint/support/text.h"
#include "smemlint/triage/suppressions.h"

namespace smemlint::triage {
namespace {

bool hasGaps(const analysis::FileResult& result) {
  return result.errorsBearOnKernels || llvm::any_of(result.kernels, [](const analysis::KernelResult& kernel) {
           return kernel.verdict == analysis::Verdict::Skipped;
         });
}

/// The files in which a finding that is absent has really gone.
std::set<std::string> fullyChecked(const Results& results, std::span<const std::string> covered,
                                   const Policy& policy) {
  // What a file that failed includes is not known.
  const bool allParsed = llvm::all_of(results, [](const auto& unit) { return unit.second.failure.empty(); });
  std::set<std::string> files;
  std::set<std::string> doubtful;
  for (const auto& [file, result] : results) {
    std::set<std::string>& into = result.failure.empty() && !hasGaps(result) ? files : doubtful;
    into.insert(file);
    (allParsed ? into : doubtful).insert(result.includedFiles.begin(), result.includedFiles.end());
  }
  const std::set<std::string> roots(covered.begin(), covered.end());
  std::erase_if(files, [&](const std::string& file) {
    return doubtful.contains(file) || policy.excludes(file) ||
           (!roots.contains(file) &&
            llvm::none_of(roots, [&](const std::string& root) { return liesUnder(file, root); }));
  });
  return files;
}

class Review {
 public:
  Review(const Results& results, std::span<const std::string_view> rules, const Policy& policy,
         Sources& sources)
      : rules_(rules), policy_(policy), sources_(sources) {
    for (const auto& [file, result] : results) llvm::append_range(findings_, result.findings);
  }

  std::vector<Remark> run(const std::set<std::string>& files) {
    std::set<const Baseline*> baselines;
    for (const std::string& file : files) {
      reviewComments(file);
      const Baseline* baseline = policy_.baselineFor(file);
      if (baseline != nullptr && baselines.insert(baseline).second) reviewEntries(*baseline, files);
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
        if (!hint.empty()) notices_.push_back({where, fmt::format("there is no rule '{}'{}", name, hint)});
      }
      if (isForEnabledRules(range, file) && !hidesAnything(range, file))
        notices_.push_back(
            {where, "this comment hides no finding; remove it, unless another build needs it"});
    }
  }

  /// A comment that names every rule may be for another linter.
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

  void reviewEntries(Baseline unused, const std::set<std::string>& files) {
    CodeText code(sources_);
    // A run on fewer files may report a cause at any of its places, so an entry for any of them is of use.
    std::set<std::pair<Place, std::string>> served;
    for (Finding finding : findings_) {
      // One that has grown is reported itself.
      finding.races.clear();
      const std::pair key(placeOf(finding.where), finding.rule);
      if (!served.contains(key) && (unused.take(finding, code) || unused.takeLine(finding, sources_)))
        served.insert(key);
      unused.takeOrigin(finding, sources_);
    }
    for (const Baseline::Entry& entry : unused.entries()) {
      const std::string file = unused.fileOf(entry);
      const bool isLookedFor =
          entry.line.rule == Baseline::kSkipped || policy_.enables(file, entry.line.rule);
      if (files.contains(file) ? !isLookedFor : llvm::sys::fs::exists(file)) continue;
      notices_.push_back(
          {{.file = unused.path()},
           fmt::format("the {} of '{}' in {} is no longer found; --write-baseline drops its entry",
                       entry.line.rule, entry.line.code, entry.line.file)});
    }
  }

  std::span<const std::string_view> rules_;
  const Policy& policy_;
  Sources& sources_;
  std::vector<Finding> findings_;
  std::vector<Remark> notices_;
};

}  // namespace

std::vector<Remark> findStaleSuppressions(const Results& results, std::span<const std::string> covered,
                                          std::span<const std::string_view> rules, const Policy& policy,
                                          Sources& sources) {
  return Review(results, rules, policy, sources).run(fullyChecked(results, covered, policy));
}

}  // namespace smemlint::triage
