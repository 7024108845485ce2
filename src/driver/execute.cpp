#include "smemlint/driver/execute.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

#include "builds.h"
#include "smemlint/support/files.h"

namespace smemlint::driver {
namespace {

using analysis::FileResult;

/// Files reach one header under different names, and findings are merged by name.
void canonicalizePaths(FileResult& result) {
  std::map<std::string, std::string> known;
  const auto rename = [&](std::string& file) {
    if (file.empty()) return;
    const auto [entry, isNew] = known.try_emplace(file);
    if (isNew) entry->second = canonicalPath(file);
    file = entry->second;
  };
  for (Finding& finding : result.findings) {
    rename(finding.where.file);
    rename(finding.kernelWhere.file);
    rename(finding.origin.file);
    if (finding.root) rename(finding.root->anchor.file);
    if (finding.picture) {
      for (Picture::Step& step : finding.picture->steps) rename(step.where.file);
    }
    for (Remark& remark : llvm::concat<Remark>(finding.related, finding.flow)) rename(remark.where.file);
    for (Fix& fix : finding.fixes) {
      for (Edit& edit : fix.edits) rename(edit.range.file);
    }
  }
  for (analysis::KernelResult& kernel : result.kernels) {
    rename(kernel.where.file);
    for (Remark& remark : kernel.assumptions) rename(remark.where.file);
  }
  for (Remark& remark : llvm::concat<Remark>(result.compileErrors, result.missingHeaders)) {
    rename(remark.where.file);
  }
  for (std::string& file : result.includedFiles) rename(file);
  for (auto& [file, digest] : result.digests) rename(file);
}

void keepOnlyHeaders(FileResult& result, const Job& job) {
  std::set<std::string> headers;
  for (const analysis::Request& header : job.headers) headers.insert(canonicalPath(header.parse.file));
  const auto inHeader = [&](const auto& item) { return headers.contains(item.where.file); };

  using Kernels = std::set<std::pair<Location, std::string>>;
  const bool hasOwnKernels = llvm::any_of(result.kernels, inHeader);
  Kernels involved;
  Kernels faultedElsewhere;
  std::erase_if(result.findings, [&](const Finding& finding) {
    const bool kept = inHeader(finding) || headers.contains(finding.kernelWhere.file) ||
                      llvm::any_of(finding.related, inHeader);
    (kept ? involved : faultedElsewhere).emplace(finding.kernelWhere, finding.kernel);
    return !kept;
  });
  std::erase_if(result.kernels, [&](const analysis::KernelResult& kernel) {
    if (inHeader(kernel) || involved.contains({kernel.where, kernel.name})) return false;
    // A header of device functions is examined through the kernels that call them.
    return hasOwnKernels || faultedElsewhere.contains({kernel.where, kernel.name});
  });
  if (result.kernels.empty()) std::erase_if(result.compileErrors, std::not_fn(inHeader));
}

}  // namespace

std::map<std::string, FileResult> execute(std::span<const Job> jobs, const Analyzer& analyze,
                                          const WorkerOptions& options) {
  std::map<std::string, FileResult> results;
  const auto run = [&](const std::vector<analysis::Request>& requests) {
    std::vector<FileResult> finished = runInWorkers(requests, analyze, options);
    std::map<std::string, std::vector<Build>> buildsOf;
    for (auto [request, result] : llvm::zip_equal(requests, finished)) {
      canonicalizePaths(result);
      buildsOf[canonicalPath(request.parse.file)].push_back({request.parse, std::move(result)});
    }
    for (auto& [file, builds] : buildsOf) results[file] = mergeBuilds(std::move(builds));
  };

  std::vector<analysis::Request> sources;
  for (const Job& job : jobs) {
    if (job.failure.empty()) {
      sources.push_back(job.request);
      llvm::append_range(sources, job.otherBuilds);
    } else {
      results[canonicalPath(job.request.parse.file)].failure = job.failure;
    }
  }
  run(sources);

  std::set<std::string> included;
  for (const auto& [file, result] : results)
    included.insert(result.includedFiles.begin(), result.includedFiles.end());
  std::vector<analysis::Request> missedHeaders;
  for (const Job& job : jobs) {
    if (job.onlyForHeaders) keepOnlyHeaders(results[canonicalPath(job.request.parse.file)], job);
    for (const analysis::Request& header : job.headers) {
      if (!included.contains(canonicalPath(header.parse.file))) missedHeaders.push_back(header);
    }
  }
  run(missedHeaders);
  return results;
}

std::map<std::string, FileResult> repeat(std::span<const Job> jobs, const std::set<std::string>& files,
                                         const std::function<void(analysis::Request&)>& adjust,
                                         const Analyzer& analyze, const WorkerOptions& options) {
  std::set<std::string> wanted = files;
  std::vector<Job> chosen;
  const auto choose = [&](Job job) {
    if (wanted.erase(canonicalPath(job.request.parse.file)) == 0) return;
    adjust(job.request);
    llvm::for_each(job.otherBuilds, adjust);
    chosen.push_back(std::move(job));
  };
  for (const Job& job : jobs) {
    choose({.request = job.request, .otherBuilds = job.otherBuilds});
    for (const analysis::Request& header : job.headers) choose({.request = header});
  }
  std::map<std::string, FileResult> results = execute(chosen, analyze, options);
  for (const Job& job : jobs) {
    const auto result = results.find(canonicalPath(job.request.parse.file));
    if (job.onlyForHeaders && result != results.end()) keepOnlyHeaders(result->second, job);
  }
  return results;
}

}  // namespace smemlint::driver
