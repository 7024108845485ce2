#include <llvm/ADT/STLExtras.h>

#include "smemlint/driver/execute.h"
#include "smemlint/project/inputs.h"
#include "smemlint/support/files.h"

namespace smemlint::driver {
namespace {

/// The non-system headers that a parse read or failed to find.
class HeadersRead {
 public:
  explicit HeadersRead(const FileResult& result)
      : result_(result), files_(result.includedFiles.begin(), result.includedFiles.end()) {}

  [[nodiscard]] bool has(const std::string& file) const { return files_.contains(file); }
  [[nodiscard]] bool misses(const std::string& file) const {
    return llvm::any_of(result_.missingHeaders,
                        [&](const LocatedMessage& header) { return couldName(header.message, file); });
  }

 private:
  const FileResult& result_;
  std::set<std::string> files_;
};

bool hasSomethingToReport(const FileResult& result) {
  return !result.findings.empty() || !result.compileErrors.empty() ||
         llvm::any_of(result.kernels,
                      [](const KernelResult& kernel) { return kernel.verdict() == Verdict::Skipped; });
}

/// Reanalyses the includers of changed files, with the pre-change texts overriding the files on disk.
class PreChangeRun {
 public:
  explicit PreChangeRun(const JobPlan& plan) : plan_(plan) {}

  void add(const std::string& file, const DependentFile& dependent, const HeadersRead& headers) {
    // Give up if the file may depend on a new file that the parse did not list as read: overriding texts
    // cannot undo a file's creation.
    const auto isHiddenAndNew = [&](const std::string& changed) {
      return plan_.changes.at(changed).isNew() && !headers.has(changed);
    };
    if (llvm::any_of(dependent.changes, isHiddenAndNew)) return;
    files_.insert(file);
    restored_.insert(dependent.changes.begin(), dependent.changes.end());
    if (dependent.hasMacroInclude) {
      for (const auto& [changed, change] : plan_.changes) {
        if (headers.has(changed) || headers.misses(changed)) restored_.insert(changed);
      }
    }
    // A changed file not listed as read may be a precompiled system header, so bypass that cache.
    if (dependent.hasMacroInclude ||
        !llvm::all_of(dependent.changes, [&](const std::string& changed) { return headers.has(changed); }))
      uncached_.insert(file);
  }

  Results run(const Analyzer& analyze, const WorkerOptions& options) {
    if (files_.empty()) return {};
    // Restore all changed headers: an old text may have other includes.
    for (const auto& [file, change] : plan_.changes) {
      if (project::isHeader(file) || project::isCudaSource(file)) restored_.insert(file);
    }
    const Texts texts = project::earlierTexts(restored_, plan_.changes);
    const auto rewind = [&](AnalysisRequest& request) {
      request.parse.overlays = texts;
      if (uncached_.contains(canonicalPath(request.parse.file))) request.parse.cacheFolder.clear();
      request.writesFixes = request.dumpIr = request.dumpScenarios = request.dumpCommand = false;
    };
    Results earlier = repeat(plan_.jobs, files_, rewind, analyze, options);
    const auto isUnrestored = [&](const std::string& file) {
      const auto change = plan_.changes.find(file);
      return change != plan_.changes.end() && change->second.kind != project::Change::Kind::Unsaved &&
             !texts.contains(file);
    };
    std::erase_if(earlier, [&](const auto& entry) {
      const auto& [file, result] = entry;
      return !result.failure.empty() || isUnrestored(file) ||
             llvm::any_of(result.includedFiles, isUnrestored) ||
             llvm::any_of(plan_.dependents.at(file).changes, [&](const std::string& changed) {
               return isUnrestored(changed) && !plan_.changes.at(changed).isNew();
             });
    });
    return earlier;
  }

 private:
  const JobPlan& plan_;
  std::set<std::string> files_;
  std::set<std::string> uncached_;
  std::set<std::string> restored_;
};

}  // namespace

Results compareDependents(const JobPlan& plan, Results& results, const Analyzer& analyze,
                          const WorkerOptions& options) {
  PreChangeRun rewind(plan);
  for (const auto& [file, dependent] : plan.dependents) {
    const auto found = results.find(file);
    if (found == results.end()) continue;
    if (!found->second.failure.empty()) {
      // Ignore a failed Python file unless it is known to include a changed or requested header.
      if (project::isPython(file) && dependent.changes.empty() && dependent.requested.empty())
        results.erase(found);
      continue;
    }
    const HeadersRead headers(found->second);
    if (llvm::any_of(dependent.requested, [&](const std::string& header) {
          return headers.has(header) || headers.misses(header);
        }))
      continue;
    if (dependent.changes.empty() && !(dependent.hasMacroInclude && !plan.changes.empty()))
      results.erase(found);
    else if (hasSomethingToReport(found->second))
      rewind.add(file, dependent, headers);
  }
  return rewind.run(analyze, options);
}

}  // namespace smemlint::driver
