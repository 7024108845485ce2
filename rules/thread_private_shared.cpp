#include "common.h"
#include "smemlint/facts/profile.h"

namespace smemlint::rules {
namespace {

/// Whether the runs covered all of the kernel.
bool ranInFull(const KernelFacts& kernel) {
  return !kernel.hasGaps() && !kernel.ledger.has(ir::LedgerKind::UnseenFunction) && kernel.allReached &&
         !kernel.cutShort;
}

void check(const KernelFacts& kernel, Findings& findings) {
  if (!kernel.profile || kernel.kernel.deviceFunction || !ranInFull(kernel)) return;
  for (const std::uint32_t index : kernel.profile->privateObjects) {
    const ir::SharedObject& object = kernel.program().shared[index];
    // Skip arrays of device functions or file scope, which other kernels may use differently.
    if (object.function != kernel.kernel.name || !kernel.readObjects.contains(index)) continue;
    const Hazard seen{.launchInfo = kernel.profile->runs.front().launchInfo};
    Finding& finding = findings.emplace_back(findingFor(
        kThreadPrivateShared, kernel, seen, object.where,
        fmt::format("each thread uses one element of '{}', and no other thread touches it", object.name)));
    finding.help =
        fmt::format("use a local variable instead, which frees {} of shared memory", byteCount(object.size));
  }
}

}  // namespace

const Rule kThreadPrivateShared{
    .id = "thread-private-shared",
    .summary = "each thread touches only its own element of a shared array",
    .severity = Severity::Note,
    .group = RuleGroup::Performance,
    .check = check,
};

}  // namespace smemlint::rules
