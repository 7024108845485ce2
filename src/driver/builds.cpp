#include "builds.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace smemlint::driver {
namespace {

std::vector<std::string> flagsOf(const BuildResult& build) {
  std::vector<std::string> flags = build.options.flags;
  for (const auto& [name, value] : build.options.toolchain.hostMacros)
    flags.push_back((value.empty() ? "-U" : "-D") + name);
  flags.push_back("-arch=" + build.options.target());
  return flags;
}

/// The flags of one build that another lacks.
std::string extraFlags(const BuildResult& build, const BuildResult& other) {
  const std::vector<std::string> common = flagsOf(other);
  std::vector<std::string> own = flagsOf(build);
  std::erase_if(own, [&](const std::string& flag) { return llvm::is_contained(common, flag); });
  return llvm::join(own, " ");
}

void nameBuild(Finding& finding, const BuildResult& build, const std::vector<BuildResult>& builds) {
  const auto spared = llvm::find_if(builds, [&](const BuildResult& other) {
    return llvm::none_of(other.result.findings, [&](const Finding& rival) {
      return rival.rule == finding.rule && rival.where == finding.where;
    });
  });
  if (spared == builds.end()) return;
  if (const std::string own = extraFlags(build, *spared); !own.empty())
    finding.related.push_back({finding.where, "in the build with " + own});
  else if (const std::string lacking = extraFlags(*spared, build); !lacking.empty())
    finding.related.push_back({finding.where, "in the build without " + lacking});
}

}  // namespace

void addResult(FileResult& all, const FileResult& result) {
  llvm::append_range(all.findings, result.findings);
  llvm::append_range(all.kernels, result.kernels);
  llvm::append_range(all.compileErrors, result.compileErrors);
  llvm::append_range(all.missingHeaders, result.missingHeaders);
  llvm::append_range(all.notices, result.notices);
  llvm::append_range(all.includedFiles, result.includedFiles);
  llvm::append_range(all.idleHeaders, result.idleHeaders);
  llvm::append_range(all.digests, result.digests);
  llvm::append_range(all.wantedKernels, result.wantedKernels);
  llvm::append_range(all.wantedLaunchers, result.wantedLaunchers);
  all.errorsBearOnKernels |= result.errorsBearOnKernels;
  all.hasDeviceCode |= result.hasDeviceCode;
  if (all.failure.empty()) all.failure = result.failure;
  all.dump += result.dump;
}

void dropKernels(FileResult& result, llvm::function_ref<bool(const KernelResult&)> isDropped) {
  for (const KernelResult& kernel : llvm::make_filter_range(result.kernels, isDropped))
    std::erase_if(result.findings, [&](const Finding& finding) { return kernel.owns(finding); });
  std::erase_if(result.kernels, isDropped);
}

FileResult mergeBuilds(std::vector<BuildResult> builds) {
  for (BuildResult& build : builds) {
    for (Finding& finding : build.result.findings) nameBuild(finding, build, builds);
  }
  FileResult all = std::move(builds.front().result);
  for (const BuildResult& build : llvm::drop_begin(builds)) addResult(all, build.result);
  return all;
}

}  // namespace smemlint::driver
