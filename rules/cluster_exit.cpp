#include "common.h"

namespace smemlint::rules {
namespace {

void check(const KernelFacts& kernel, Findings& findings) {
  for (const Hazard* hazard : hazardsOf(kernel, Kind::PeerNotStarted)) {
    findings.push_back(findingAtAccess(
        kClusterExit, kernel, *hazard,
        describe(kernel, *hazard, hazard->first) + ", which may not have started yet",
        "call cluster.sync() in all blocks before the first of them uses another's shared memory"));
    setRoot(findings.back(), kernel.kernel.where, "start");
  }
  for (const Hazard* hazard : hazardsOf(kernel, Kind::PeerAbsent)) {
    findings.push_back(findingAtAccess(
        kClusterExit, kernel, *hazard,
        fmt::format("{} uses the shared memory of a block that its cluster of {} does not have",
                    firstThread(*hazard), hazard->extent),
        "keep the rank, or the bits of a multicast's mask, below the number of blocks in the cluster"));
  }
  for (const Hazard* hazard : hazardsOf(kernel, Kind::PeerOutOfReach)) {
    findings.push_back(findingAtAccess(
        kClusterExit, kernel, *hazard,
        describe(kernel, *hazard, hazard->first) + ", by an instruction that reaches only its own block",
        "write .shared::cluster for an address that comes from mapa"));
  }
  for (const Hazard* hazard : hazardsOf(kernel, Kind::PeerGone)) {
    const bool own = hazard->first.owner == hazard->first.block;
    Finding& finding = findings.emplace_back(
        findingAtAccess(kClusterExit, kernel, *hazard,
                        describe(kernel, *hazard, hazard->first) +
                            (own ? " for another block, and its own may exit before that is over"
                                 : ", which may have exited by then"),
                        "call cluster.sync() in all blocks before they return, once the copies between them "
                        "have been waited for"));
    setRoot(finding, kernel.kernel.where, "end");
    if (hazard->second.site != 0)
      addPartner(finding, kernel.place(hazard->second),
                 fmt::format("block {} returns here", hazard->second.block));
  }
}

}  // namespace

const Rule kClusterExit{
    .id = "cluster-exit",
    .summary = "a block's shared memory is used by another block that may outlive it",
    .severity = Severity::Error,
    .check = check,
};

}  // namespace smemlint::rules
