#include "smemlint/driver/bystanders.h"

#include <llvm/ADT/STLExtras.h>

#include "smemlint/driver/execute.h"
#include "smemlint/project/inputs.h"
#include "smemlint/support/files.h"

namespace smemlint::driver {
namespace {

using Results = std::map<std::string, FileResult>;

/// The files that a parse has read, but for system headers, or has looked for in vain.
class Reading {
 public:
  explicit Reading(const FileResult& result)
      : result_(result), files_(result.includedFiles.begin(), result.includedFiles.end()) {}

  [[nodiscard]] bool has(const std::string& file) const { return files_.contains(file); }
  [[nodiscard]] bool misses(const std::string& file) const {
    return llvm::any_of(result_.missingHeaders,
                        [&](const Remark& header) { return couldName(header.message, file); });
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

/// Parses files with the earlier texts laid over the changed ones.
class Rewind {
 public:
  explicit Rewind(const JobPlan& plan) : plan_(plan) {}

  void add(const std::string& file, const Bystander& bystander, const Reading& reading) {
    // No overlay makes a file absent. If it is read, the earlier parse shows whether that matters.
    const auto isHiddenAndNew = [&](const std::string& changed) {
      return plan_.changes.at(changed).isNew() && !reading.has(changed);
    };
    if (llvm::any_of(bystander.changes, isHiddenAndNew)) return;
    files_.insert(file);
    restored_.insert(bystander.changes.begin(), bystander.changes.end());
    if (bystander.isOpen) {
      for (const auto& [changed, change] : plan_.changes) {
        if (reading.has(changed) || reading.misses(changed)) restored_.insert(changed);
      }
    }
    // A system header may be part of a precompiled one, which no overlay reaches.
    if (bystander.isOpen ||
        !llvm::all_of(bystander.changes, [&](const std::string& changed) { return reading.has(changed); }))
      uncached_.insert(file);
  }

  Results run(const Analyzer& analyze, const WorkerOptions& options) {
    if (files_.empty()) return {};
    // An earlier text may include what no present one does.
    for (const auto& [file, change] : plan_.changes) {
      if (project::isHeader(file) || project::isCudaSource(file)) restored_.insert(file);
    }
    const Texts texts = project::earlierTexts(restored_, plan_.changes);
    const auto rewind = [&](Request& request) {
      request.parse.overlays = texts;
      if (uncached_.contains(canonicalPath(request.parse.file))) request.parse.cacheFolder.clear();
      request.writesFixes = request.dumpIr = request.dumpCommand = false;
    };
    Results earlier = repeat(plan_.jobs, files_, rewind, analyze, options);
    const auto isOfToday = [&](const std::string& file) {
      const auto change = plan_.changes.find(file);
      return change != plan_.changes.end() && change->second.kind != project::Change::Kind::Unsaved &&
             !texts.contains(file);
    };
    std::erase_if(earlier, [&](const auto& entry) {
      const auto& [file, result] = entry;
      return !result.failure.empty() || isOfToday(file) || llvm::any_of(result.includedFiles, isOfToday) ||
             llvm::any_of(plan_.bystanders.at(file).changes, [&](const std::string& changed) {
               return isOfToday(changed) && !plan_.changes.at(changed).isNew();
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

Results examineBystanders(const JobPlan& plan, Results& results, const Analyzer& analyze,
                          const WorkerOptions& options) {
  Rewind rewind(plan);
  for (const auto& [file, bystander] : plan.bystanders) {
    const auto found = results.find(file);
    if (found == results.end()) continue;
    if (!found->second.failure.empty()) {
      // Python that cannot be read has not got as far as an #include.
      if (project::isPython(file) && bystander.changes.empty() && bystander.asked.empty())
        results.erase(found);
      continue;
    }
    const Reading reading(found->second);
    if (llvm::any_of(bystander.asked, [&](const std::string& header) {
          return reading.has(header) || reading.misses(header);
        }))
      continue;
    if (bystander.changes.empty() && !(bystander.isOpen && !plan.changes.empty()))
      results.erase(found);
    else if (hasSomethingToReport(found->second))
      rewind.add(file, bystander, reading);
  }
  return rewind.run(analyze, options);
}

}  // namespace smemlint::driver
