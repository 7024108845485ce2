#include "common.h"
#include "smemlint/facts/static_layout.h"

namespace smemlint::rules {
namespace {

Finding& report(const KernelFacts& kernel, const facts::StaticLayout& layout, Location where,
                std::string message, Findings& findings) {
  Finding& finding = findings.emplace_back(
      findingFor(kSharedLimit, kernel, kernel.sizeDoubts(), std::move(where), std::move(message)));
  for (const facts::VariablePlacement& placement : layout.placements) {
    const ir::SharedObject& object = kernel.program().shared[placement.object];
    if (!object.library)
      addRelated(finding, object.where, fmt::format("'{}' takes {}", object.name, byteCount(object.size)));
  }
  return finding;
}

void checkLaunch(const KernelFacts& kernel, const facts::StaticLayout& layout,
                 const LaunchDescription& launch, Findings& findings) {
  const std::uint64_t dynamic = *launch.dynamicBytes;
  const std::uint64_t total = layout.bytes + dynamic;
  const std::string needs =
      layout.bytes == 0
          ? fmt::format("'{}' is launched with {} of shared memory", kernel.kernel.name, byteCount(total))
          : fmt::format("'{}' is launched with {} of shared memory ({} static, {} dynamic)",
                        kernel.kernel.name, byteCount(total), byteCount(layout.bytes), byteCount(dynamic));
  const std::string optIn =
      fmt::format("cudaFuncSetAttribute({}, cudaFuncAttributeMaxDynamicSharedMemorySize, {})",
                  kernel.kernel.name, launch.sizeText.empty() ? std::to_string(dynamic) : launch.sizeText);
  const auto add = [&](const std::string& problem, std::string help) {
    Finding& finding = report(kernel, layout, launch.launchCall, needs + ", but " + problem, findings);
    finding = withOrigin(std::move(finding), launch.launch);
    finding.help = std::move(help);
  };
  const Architecture& target = kernel.target;
  if (total > target.perBlock)
    return add(
        fmt::format("sm_{} allows a block {}", target.number, byteCount(target.perBlock)),
        fmt::format("shed {}, with smaller tiles or fewer threads", byteCount(total - target.perBlock)));
  if (!kernel.optIns) return;
  // An opt-in above the maximum fails, and leaves the limit unchanged.
  const std::uint64_t most = target.perBlock - layout.bytes;
  const auto refused = kernel.optIns->upper_bound(most);
  if (refused != kernel.optIns->begin()) {
    if (const std::uint64_t granted = *std::prev(refused); dynamic > granted)
      add(fmt::format("opts in to only {} dynamic", byteCount(granted)),
          "ask for what the launch uses: " + optIn);
  } else if (total > kDefaultSharedLimit && refused != kernel.optIns->end()) {
    add(fmt::format("its opt-in to {} fails, since sm_{} allows it {} dynamic", byteCount(*refused),
                    target.number, byteCount(most)),
        "ask for what the launch uses, and check the result: " + optIn);
  } else if (total > kDefaultSharedLimit && dynamic != 0) {
    add("more than 48 KiB needs an opt-in", "before the launch, call " + optIn);
    findings.back().repairs = {repair::RaiseSharedLimit{launch.launch}};
  }
}

void check(const KernelFacts& kernel, Findings& findings) {
  const facts::StaticLayout layout = layOutStatic(kernel);
  if (layout.bytes > kernel.target.staticLimit) {
    report(kernel, layout, kernel.kernel.where,
           fmt::format("'{}' declares {} of static shared memory, but the limit is {}", kernel.kernel.name,
                       byteCount(layout.bytes), byteCount(kernel.target.staticLimit)),
           findings)
        .help = fmt::format(
        "shed {}, or move the arrays to dynamic shared memory and opt in with cudaFuncSetAttribute",
        byteCount(layout.bytes - kernel.target.staticLimit));
    return;
  }
  for (const facts::KnownLaunch& launch : kernel.launches) {
    if (launch.sizeKnown) checkLaunch(kernel, layout, launch.launchInfo, findings);
  }
}

}  // namespace

const Rule kSharedLimit{
    .id = "shared-limit",
    .summary = "a kernel needs more shared memory than a block may have",
    .severity = Severity::Error,
    .check = check,
};

}  // namespace smemlint::rules
