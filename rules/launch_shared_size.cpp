#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include "common.h"

namespace smemlint::rules {
namespace {

/// `512 bytes (4 * blockDim.x)`
std::string inUserTerms(std::uint64_t bytes, Dim3 block) {
  const std::string threads = block.z > 1   ? "blockDim.x * blockDim.y * blockDim.z"
                              : block.y > 1 ? "blockDim.x * blockDim.y"
                                            : "blockDim.x";
  const std::uint64_t each = bytes / block.volume();
  const std::uint64_t rest = bytes % block.volume();
  const bool telling = each != 0 && block.volume() > 1 && rest <= block.volume() / 2;
  if (!telling) return fmt::format("{} bytes", bytes);
  return fmt::format("{} bytes ({}{}{})", bytes, each == 1 ? "" : fmt::format("{} * ", each), threads,
                     rest == 0 ? "" : fmt::format(" + {}", rest));
}

void advise(Finding& finding, const KernelFacts& kernel, const Hazard& hazard) {
  const LaunchDescription& launch = hazard.launchInfo;
  const ir::View* view = hazard.first.view != kNoView ? &kernel.program().views[hazard.first.view] : nullptr;
  if (!launch.launch.valid()) {
    finding.help = fmt::format("launch it with at least {} bytes of dynamic shared memory", hazard.extent);
  } else if (!launch.size.valid()) {
    finding.help =
        fmt::format("pass the size in bytes as the launch's third argument: at least {}", hazard.extent);
  } else if (view != nullptr && hazard.extent == *launch.dynamicBytes * view->layout.elementSize &&
             !launch.sizeText.empty()) {
    const bool simple = launch.sizeText.find_first_of("+-?<>|&^") == std::string::npos;
    const std::string size = fmt::format(
        "{} * sizeof({})", simple ? launch.sizeText : "(" + launch.sizeText + ")", view->elementType);
    finding.help = "the size counts bytes, not elements; pass " + size;
    finding.fixes.push_back({.description = "count bytes", .edits = {{launch.size, size}}});
  } else {
    finding.help =
        fmt::format("raise the size to cover every part of the buffer; '{}' needs {} more",
                    arrayName(kernel, hazard.first), byteCount(hazard.extent - *launch.dynamicBytes));
  }
}

void check(const KernelFacts& kernel, Findings& findings) {
  std::set<Location> launches;
  for (const Hazard* hazard : hazardsOf(kernel, Kind::BeyondLaunch)) {
    const LaunchDescription& launch = hazard->launchInfo;
    if (!launches.insert(launch.launch).second) continue;
    const std::string given =
        *launch.dynamicBytes == 0 ? "none" : inUserTerms(*launch.dynamicBytes, launch.block);
    Finding& finding = findings.emplace_back(
        findingAtLaunch(kLaunchSharedSize, kernel, *hazard,
                        fmt::format("'{}' touches {} of dynamic shared memory, but the launch gives {}",
                                    kernel.kernel.name, inUserTerms(hazard->extent, launch.block), given)));
    addRelated(finding, kernel.place(hazard->first),
               describe(kernel, *hazard, hazard->first) + ", past the end");
    addCalls(finding, kernel, hazard->first.site);
    advise(finding, kernel, *hazard);
    // Merge the launches of one function that pass the same size variable.
    if (!launch.sizeText.empty() && llvm::isAlpha(launch.sizeText.front()) &&
        llvm::all_of(launch.sizeText, [](char c) { return llvm::isAlnum(c) || c == '_'; }))
      setRoot(finding, kernel.kernel.where,
              fmt::format("{} {} {}", llvm::sys::path::filename(launch.launch.file).str(), launch.launcher,
                          launch.sizeText));
  }
}

}  // namespace

const Rule kLaunchSharedSize{
    .id = "launch-shared-size",
    .summary = "a launch gives fewer dynamic bytes than the kernel touches",
    .severity = Severity::Error,
    .check = check,
};

}  // namespace smemlint::rules
