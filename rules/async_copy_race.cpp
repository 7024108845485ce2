#include "races.h"

namespace smemlint::rules {
namespace {

/// The kind of transfer of the race's asynchronous access.
ir::AsyncKind transferOf(const KernelFacts& kernel, const Hazard& race) {
  const ir::Code& code = kernel.program().code;
  for (const ir::SiteId site : {race.first.site, race.second.site}) {
    const auto found =
        llvm::find_if(code, [&](const ir::Instr& instr) { return instr.site == site && isAsync(instr); });
    if (found != code.end()) return withoutTensor(found->as<ir::AsyncKind>());
  }
  return ir::AsyncKind::Copy;
}

/// The operation's name, and how to wait for it.
std::pair<std::string_view, std::string_view> waitFor(ir::AsyncKind transfer) {
  switch (transfer) {
    case ir::AsyncKind::Store:
    case ir::AsyncKind::BulkLoad:
      return {"copy",
              "wait for the copy's mbarrier first, with the parity of its phase; that phase must expect all "
              "its bytes"};
    case ir::AsyncKind::BulkStore:
      return {"store",
              "commit the store and call cp.async.bulk.wait_group.read in the thread that started it, then a "
              "barrier"};
    case ir::AsyncKind::Wgmma:
      return {"wgmma", "commit the wgmma and call wgmma.wait_group before its operands are released"};
    case ir::AsyncKind::TensorCore:
      return {"mma", "wait for the mbarrier of a later tcgen05.commit; no other barrier completes an mma"};
    default:
      return {"copy",
              "commit the copy and wait for its group, then __syncthreads(); a barrier alone does not "
              "complete a copy"};
  }
}

void check(const KernelFacts& kernel, Findings& findings) {
  for (const RaceCause& cause : raceCauses(kernel, RaceCause::Kind::Copy)) {
    const Hazard& race = *cause.races.front();
    const ir::AsyncKind transfer = transferOf(kernel, race);
    const auto [name, wait] = waitFor(transfer);
    Finding& finding = findings.emplace_back(raceFinding(
        kAsyncCopyRace, kernel, cause,
        race.pending ? fmt::format("before that {} has been waited for", name) : "with no barrier between"));
    // One missing wait causes many races, so merge them per kernel.
    if (race.pending) setRoot(finding, kernel.kernel.where, std::string(name));
    if (race.pending)
      finding.help = wait;
    else if (cause.gap)
      finding.help = "add __syncthreads() " + gapName(finding, kernel, cause);
    else if (transfer == ir::AsyncKind::Copy)
      finding.help = "add __syncthreads() between the two; a wait shows a thread only its own copies";
    else
      finding.help =
          "let the later thread wait at a barrier that the earlier one reaches once its access has ended";
  }
}

}  // namespace

const Rule kAsyncCopyRace{
    .id = "async-copy-race",
    .summary = "memory is used while an asynchronous copy or a tensor core may be using it",
    .severity = Severity::Error,
    .check = check,
};

}  // namespace smemlint::rules
