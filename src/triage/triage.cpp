#include "smemlint/triage/triage.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

#include "smemlint/triage/suppressions.h"

namespace smemlint::triage {
namespace {

void sortAndMerge(std::vector<LocatedMessage>& remarks) {
  std::ranges::sort(remarks, {},
                    [](const LocatedMessage& remark) { return std::tie(remark.where, remark.message); });
  remarks.erase(std::ranges::unique(remarks).begin(), remarks.end());
}

class Triage {
 public:
  Triage(const TriagePolicy& policy, SourceTexts& sources)
      : policy_(policy),
        prior_(policy.prior != nullptr ? *policy.prior : noPrior_),
        sources_(sources),
        code_(sources) {}

  Report run(const Results& results) {
    for (const auto& [file, result] : results) collectFindings(file, result);
    for (const FindingGroup& cause : groupByCause(findings_)) decide(cause);
    // Merge by root cause after suppressing, so that suppressing one finding hides no other.
    if (policy_.mergesRoots) mergeByRoot(report_.findings);
    for (const auto& [file, result] : results) collectFile(file, result);

    for (auto& [key, kernel] : kernels_) report_.kernels.push_back(std::move(kernel));
    noteLostSteps();
    for (auto& [key, kernel] : failingSkips_) report_.failingSkips.push_back(std::move(kernel));
    sortAndMerge(report_.compileErrors);
    sortAndMerge(report_.missingHeaders);
    std::ranges::stable_sort(report_.errors, {}, &FileError::file);
    report_.passingWarnings = llvm::count_if(report_.findings, [&](const Finding& finding) {
      return finding.severity == Severity::Warning && policy_.failsOn(finding.where.file) == Severity::Error;
    });
    report_.files = results.size();
    return std::move(report_);
  }

 private:
  enum class FindingStatus : std::uint8_t { Reported, Hidden, Old };

  void collectFindings(const std::string& file, const FileResult& result) {
    for (const Finding& finding : result.findings) {
      if (!policy_.enables(finding.where.file, finding.rule) || policy_.excludes(finding.where.file))
        continue;
      findings_.push_back(finding);
      findings_.back().severity = policy_.severityOf(finding);
      origins_.push_back(&result);
      isOld_.push_back(prior_.hasFinding(file, finding));
    }
  }

  // Reports or hides one bug's findings together, or hiding a race at one access would show it at the other.
  void decide(const FindingGroup& cause) {
    const Finding& first = findings_[cause.front()];
    const auto isSuppressedAtOrigin = [&](std::size_t index) {
      return findings_[index].origin.valid() && isSuppressed(findings_[index], findings_[index].origin);
    };
    FindingGroup open;
    if (!isSuppressed(first, first.where) && llvm::none_of(cause, isSuppressedAtOrigin)) {
      llvm::copy_if(cause, std::back_inserter(open), [&](std::size_t index) {
        return !policy_.silences(findings_[index].kernel, findings_[index].kernelWhere,
                                 findings_[index].rule);
      });
    }
    FindingStatus hidden = FindingStatus::Hidden;
    if (open.empty()) {
      ++report_.suppressed;
    } else if (isAccepted(open)) {
      ++report_.baselined;
      open.clear();
    } else if (const auto fresh = llvm::find_if(open, [&](std::size_t index) { return !isOld_[index]; });
               fresh == open.end()) {
      ++report_.preceding;
      hidden = FindingStatus::Old;
      open.clear();
    } else {
      report_.findings.push_back(mergeCause(findings_, open, *fresh));
    }
    const std::set<std::size_t> reported(open.begin(), open.end());
    for (const std::size_t index : cause) {
      if (findings_[index].severity != Severity::Note)
        alarms_[origins_[index]].push_back(
            {&findings_[index], reported.contains(index) ? FindingStatus::Reported : hidden});
    }
  }

  /// Null if the file has no baseline.
  Baseline* unusedEntriesFor(const std::string& file) {
    const Baseline* given = policy_.baselineFor(file);
    return given != nullptr ? &unused_.try_emplace(given, *given).first->second : nullptr;
  }

  bool isAccepted(const KernelResult& skipped) {
    Baseline* unused = unusedEntriesFor(skipped.where.file);
    return policy_.silences(skipped.name, skipped.where, {}) ||
           (unused != nullptr && unused->takeSkip(skipped));
  }

  bool isAccepted(const FindingGroup& cause) {
    const Finding& first = findings_[cause.front()];
    Baseline* unused = unusedEntriesFor(first.where.file);
    if (unused == nullptr) return false;
    return llvm::any_of(
               cause,
               [&](std::size_t index) { return unused->take(mergeCause(findings_, cause, index), code_); }) ||
           unused->takeLine(first, sources_) || llvm::any_of(cause, [&](std::size_t index) {
             return unused->takeOrigin(findings_[index], sources_, code_);
           });
  }

  /// Applies the kernel's findings to its verdict. Even a suppressed finding rules out "proved".
  void applyAlarms(const FileResult& result, KernelResult& kernel) {
    for (const auto& [finding, outcome] : alarms_[&result]) {
      if (!kernel.owns(*finding)) continue;
      if (outcome == FindingStatus::Reported) {
        kernel.ledger.push_back({ir::LedgerKind::Alarm, finding->where, finding->message});
        continue;
      }
      const std::string message = fmt::format(
          "a finding of {} is {}", finding->rule,
          outcome == FindingStatus::Old ? "older than the change" : "suppressed or in the baseline");
      if (kernel.verdict() == Verdict::Proved) kernel.reason = "no proof: " + message;
      kernel.ledger.push_back({ir::LedgerKind::Obstacle, finding->where, message});
    }
  }

  /// Warns that a hidden divergent barrier may mask other bugs.
  void noteLostSteps() {
    std::set<Place> places;
    for (const KernelResult& kernel : report_.kernels) {
      if (kernel.losesStep && kernel.verdict() != Verdict::Flagged &&
          places.insert(placeOf(kernel.where)).second)
        report_.notices.push_back(
            {kernel.where, fmt::format("'{}': {}", plainKernelName(kernel.name), kLostStep)});
    }
  }

  bool isSuppressed(const Finding& finding, const Location& where) {
    const std::string& file = where.file;
    const Suppressions& comments = suppressions_.try_emplace(file, sources_.lines(file)).first->second;
    for (const Suppressions::Range& block : comments.unclosed()) {
      if (block.firstLine > where.line || !block.names(finding.rule)) continue;
      if (!reportedBlocks_.emplace(file, block.firstLine).second) continue;
      report_.errors.push_back(
          {file,
           fmt::format("the NOLINTBEGIN at line {} has no NOLINTEND with the same rules", block.firstLine)});
    }
    return comments.covers(where.line, finding.rule);
  }

  /// Records the file's skipped kernels that fail the run. Returns true if all its kernels do.
  bool collectGaps(const std::string& file, const FileResult& result,
                   const std::vector<KernelResult>& kernels) {
    const Strictness strictness = policy_.strictnessOf(file);
    const bool strict = strictness == Strictness::Strict;
    // Device functions count only in a file without kernels.
    const bool hasKernels = !std::ranges::all_of(kernels, &KernelResult::deviceFunction);
    std::vector<const KernelResult*> open;
    bool anyPasses = false;
    for (const KernelResult& kernel : kernels) {
      const bool counts = !hasKernels || !kernel.deviceFunction;
      // A compile error may be why nothing instantiates a template.
      const bool isBuilt = !kernel.guessed || result.errorsBearOnKernels;
      const bool matters = strict ? counts || kernel.where.file == file : counts && isBuilt;
      if (kernel.verdict() == Verdict::Skipped && matters && !isAccepted(kernel) &&
          !prior_.hasSkip(file, kernel))
        open.push_back(&kernel);
      else
        anyPasses |= counts;
    }
    const bool isAllSkipped = !open.empty() && !anyPasses;
    if (strictness == Strictness::Lenient && !isAllSkipped) return false;
    for (const KernelResult* kernel : open)
      failingSkips_.try_emplace({placeOf(kernel->where), kernel->name}, *kernel);
    if (!open.empty() ||
        (strict && result.errorsBearOnKernels && !kernels.empty() && !prior_.hasErrors(file, result)))
      report_.statusOfGaps =
          std::max(report_.statusOfGaps, strict ? ExitStatus::Findings : ExitStatus::Failure);
    return isAllSkipped;
  }

  void collectFile(const std::string& file, const FileResult& result) {
    std::vector<KernelResult> kernels = result.kernels;
    for (KernelResult& kernel : kernels) applyAlarms(result, kernel);
    std::erase_if(kernels, [&](const KernelResult& kernel) {
      return kernel.verdict() != Verdict::Flagged && policy_.excludes(kernel.where.file);
    });
    for (const KernelResult& kernel : kernels) {
      const auto [known, isNew] = kernels_.try_emplace({placeOf(kernel.where), kernel.name}, kernel);
      if (rankOf(kernel) > rankOf(known->second)) known->second = kernel;
    }

    const bool isAllSkipped = collectGaps(file, result, kernels);
    if (!result.failure.empty()) {
      report_.errors.push_back({file, result.failure});
    } else if (!result.hasDeviceCode) {
      report_.filesWithNoDeviceCode.push_back(file);
    } else if (isAllSkipped) {
      report_.errors.push_back({file, "none of its kernels could be analysed", /*onlySkipped=*/true});
    } else if (result.kernels.empty() && !result.compileErrors.empty() && result.errorsBearOnKernels &&
               !prior_.hasErrors(file, result)) {
      report_.errors.push_back({file, "it has compile errors, and no kernel was found"});
    }
    llvm::append_range(report_.compileErrors, result.compileErrors);
    llvm::append_range(report_.missingHeaders, result.missingHeaders);
  }

  const TriagePolicy& policy_;
  const PreChangeResults noPrior_;
  const PreChangeResults& prior_;
  SourceTexts& sources_;
  StatementText code_;
  std::map<const Baseline*, Baseline> unused_;  ///< Each baseline's unmatched entries.
  std::vector<Finding> findings_;
  std::vector<const FileResult*> origins_;  ///< The result that each finding came from.
  std::vector<bool> isOld_;
  std::map<const FileResult*, std::vector<std::pair<const Finding*, FindingStatus>>> alarms_;
  std::map<std::pair<Place, std::string>, KernelResult> kernels_;
  std::map<std::pair<Place, std::string>, KernelResult> failingSkips_;
  std::map<std::string, Suppressions> suppressions_;
  std::set<std::pair<std::string, std::uint32_t>> reportedBlocks_;
  Report report_;
};

}  // namespace

Report triage(const Results& results, const TriagePolicy& policy, SourceTexts& sources) {
  return Triage(policy, sources).run(results);
}

void accept(const Results& results, TriagePolicy policy, Baseline& baseline, SourceTexts& sources,
            bool withNotes) {
  policy.baselineFor = [&](const std::string&) { return &baseline; };
  policy.prior = nullptr;
  policy.mergesRoots = false;
  StatementText code(sources);
  const auto cover = [&](const Results& some) {
    const Report report = triage(some, policy, sources);
    for (const Finding& finding : report.findings)
      baseline.add(finding, sources, code, /*onlyAgain=*/finding.severity == Severity::Note && !withNotes);
    std::set<Place> places;
    for (const KernelResult& kernel : report.failingSkips) {
      if (places.insert(placeOf(kernel.where)).second) baseline.addSkip(kernel, sources);
    }
  };
  cover(results);
  // Also accept each file's findings separately: checked alone, it may report a bug at another location.
  for (const auto& unit : results) cover({unit});
}

ExitStatus exitStatus(const Report& report) {
  if (!report.errors.empty()) return ExitStatus::Failure;
  const std::size_t alarms = llvm::count_if(
      report.findings, [](const Finding& finding) { return finding.severity != Severity::Note; });
  const bool alarmed = alarms > report.passingWarnings;
  return std::max(alarmed ? ExitStatus::Findings : ExitStatus::Clean, report.statusOfGaps);
}

}  // namespace smemlint::triage
