#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <set>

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
  const facts::LaunchDescription& launchInfo = hazard.launchInfo;
  const ir::View* view =
      hazard.first.view != facts::kNoView ? &kernel.program().views[hazard.first.view] : nullptr;
  if (!launchInfo.launch.valid()) {
    finding.help = fmt::format("launch it with at least {} bytes of dynamic shared memory", hazard.extent);
  } else if (!launchInfo.size.valid()) {
    finding.help =
        fmt::format("pass the size in bytes as the launch's third argument: at least {}", hazard.extent);
  } else if (view != nullptr && hazard.extent == *launchInfo.dynamicBytes * view->layout.elementSize &&
             !launchInfo.sizeText.empty()) {
    const bool simple = launchInfo.sizeText.find_first_of("+-?<>|&^") == std::string::npos;
    const std::string size = fmt::format(
        "{} * sizeof({})", simple ? launchInfo.sizeText : "(" + launchInfo.sizeText + ")", view->elementType);
    finding.help = "the size counts bytes, not elements; pass " + size;
    finding.fixes.push_back({.description = "count bytes", .edits = {{launchInfo.size, size}}});
  } else {
    finding.help = fmt::format("raise the size to cover every part of the buffer; '{}' needs {} more",
                               arrayName(kernel, hazard.first),
                               facts::byteCount(hazard.extent - *launchInfo.dynamicBytes));
  }
}

void check(const KernelFacts& kernel, std::vector<Finding>& findings) {
  std::set<Location> launches;
  for (const Hazard* hazard : hazardsOf(kernel, Hazard::Kind::BeyondLaunch)) {
    const facts::LaunchDescription& launchInfo = hazard->launchInfo;
    if (!launches.insert(launchInfo.launch).second) continue;
    const std::string given =
        *launchInfo.dynamicBytes == 0 ? "none" : inUserTerms(*launchInfo.dynamicBytes, launchInfo.block);
    Finding& finding = findings.emplace_back(findingAtLaunch(
        kLaunchSharedSize, kernel, *hazard,
        fmt::format("'{}' touches {} of dynamic shared memory, but the launch gives {}", kernel.kernel.name,
                    inUserTerms(hazard->extent, launchInfo.block), given)));
    addRelated(finding, kernel.place(hazard->first.site),
               describe(kernel, *hazard, hazard->first) + ", past the end");
    addCalls(finding, kernel, hazard->first.site);
    advise(finding, kernel, *hazard);
    // One variable gives the size to each launch of a dispatch.
    if (!launchInfo.sizeText.empty() && llvm::isAlpha(launchInfo.sizeText.front()) &&
        llvm::all_of(launchInfo.sizeText, [](char c) { return llvm::isAlnum(c) || c == '_'; }))
      setRoot(finding, kernel.kernel.where,
              fmt::format("{} {} {}", llvm::sys::path::filename(launchInfo.launch.file).str(),
                          launchInfo.launcher, launchInfo.sizeText));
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
