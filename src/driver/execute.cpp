#include "smemlint/driver/execute.h"

#include <llvm/ADT/STLExtras.h>

#include "builds.h"
#include "smemlint/project/inputs.h"
#include "smemlint/support/files.h"
#include "smemlint/support/records.h"

namespace smemlint::driver {
namespace {

/// Gives each header one name, since findings are merged by path.
void canonicalizePaths(FileResult& result) {
  std::map<std::string, std::string> known;
  const auto rename = [&](std::string& file) {
    if (file.empty()) return;
    const auto [entry, isNew] = known.try_emplace(file);
    if (isNew) entry->second = canonicalPath(file);
    file = entry->second;
  };
  records::forEach<Location>(result, [&](Location& where) { rename(where.file); });
  for (std::string& file : result.includedFiles) rename(file);
  for (std::string& file : result.idleHeaders) rename(file);
  for (auto& [file, digest] : result.digests) rename(file);
}

/// Drops a kernel template's results under made-up template arguments if another file instantiates it.
void dropNeedlessGuesses(Results& results) {
  std::set<Location> instantiated;
  for (const auto& [file, result] : results) {
    for (const KernelResult& kernel : result.kernels) {
      if (!kernel.guessed) instantiated.insert(kernel.where);
    }
  }
  for (auto& [file, result] : results) {
    dropKernels(result, [&](const KernelResult& kernel) {
      return kernel.guessed && instantiated.contains(kernel.where);
    });
  }
}

}  // namespace

Results execute(std::span<const Job> jobs, const Analyzer& analyze, const WorkerOptions& options) {
  Results results;
  const Analyzer inAllBuilds = [&](const AnalysisRequest& request) {
    return analyzeAllBuilds(request, analyze);
  };
  const Analyzer inAnyLanguage = [&](const AnalysisRequest& request) {
    return project::isPython(request.parse.file) ? analyzePython(request, inAllBuilds) : inAllBuilds(request);
  };
  const auto run = [&](const std::vector<AnalysisRequest>& requests) {
    std::vector<FileResult> finished = runInWorkers(requests, inAnyLanguage, options);
    llvm::for_each(finished, canonicalizePaths);
    // Analyse a file again if launches or calls in other files bear on its result.
    std::vector<AnalysisRequest> wider;
    std::vector<FileResult*> replaced;
    for (auto [request, result] : llvm::zip_equal(requests, finished)) {
      if (!jobs.front().findUsers || (result.wantedKernels.empty() && result.wantedLaunchers.empty()))
        continue;
      AnalysisRequest again = request;
      jobs.front().findUsers(result, again);
      if (again.parse.otherSources.empty()) continue;
      wider.push_back(std::move(again));
      replaced.push_back(&result);
    }
    for (auto&& [place, result] : llvm::zip_equal(replaced, runInWorkers(wider, inAnyLanguage, options)))
      canonicalizePaths(*place = std::move(result));
    std::map<std::string, std::vector<BuildResult>> buildsOf;
    for (auto [request, result] : llvm::zip_equal(requests, finished))
      buildsOf[canonicalPath(request.parse.file)].push_back({request.parse, std::move(result)});
    for (auto& [file, builds] : buildsOf) results[file] = mergeBuilds(std::move(builds));
  };

  std::vector<AnalysisRequest> sources;
  for (const Job& job : jobs) {
    if (job.failure.empty())
      llvm::append_range(sources, job.builds);
    else
      results[canonicalPath(job.parse().file)].failure = job.failure;
  }
  run(sources);

  std::set<std::string> included;
  for (const Job& job : jobs) {
    const FileResult& result = results.at(canonicalPath(job.parse().file));
    for (const std::string& header : result.includedFiles) {
      if (!job.onlyForHeaders || !llvm::is_contained(result.idleHeaders, header)) included.insert(header);
    }
  }
  std::vector<AnalysisRequest> missedHeaders;
  std::set<const AnalysisRequest*> considered;
  for (const Job& job : jobs) {
    for (const auto& header : job.headers) {
      if (considered.insert(header.get()).second && included.insert(canonicalPath(header->parse.file)).second)
        missedHeaders.push_back(*header);
    }
  }
  run(missedHeaders);
  dropNeedlessGuesses(results);
  return results;
}

Results repeat(std::span<const Job> jobs, const std::set<std::string>& files,
               const std::function<void(AnalysisRequest&)>& adjust, const Analyzer& analyze,
               const WorkerOptions& options) {
  std::set<std::string> wanted = files;
  std::vector<Job> chosen;
  std::set<const AnalysisRequest*> considered;
  const auto choose = [&](Job job) {
    if (wanted.erase(canonicalPath(job.parse().file)) == 0) return;
    llvm::for_each(job.builds, adjust);
    chosen.push_back(std::move(job));
  };
  for (const Job& job : jobs) {
    choose({.builds = job.builds, .findUsers = job.findUsers});
    for (const auto& header : job.headers) {
      if (considered.insert(header.get()).second) choose({.builds = {*header}, .findUsers = job.findUsers});
    }
  }
  return execute(chosen, analyze, options);
}

}  // namespace smemlint::driver
