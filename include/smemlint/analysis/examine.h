#pragma once

#include "smemlint/analysis/analyze.h"
#include "smemlint/facts/facts.h"
#include "smemlint/facts/proof.h"
#include "smemlint/launch/hosts.h"
#include "smemlint/support/memo.h"

namespace smemlint::analysis {

struct KernelTask {
  Architecture target;
  StatedLaunch stated;
  std::vector<ir::LedgerEntry> outerLedger;  ///< Ledger entries from an embedding Python file.
  std::optional<Remark> unknownMacro;
  bool profiles = false;  ///< Profile the accesses, which reruns every scenario.
  bool proves = true;
  bool followsGlobal = false;  ///< Look for races on global memory.
};

struct KernelAnalysis {
  facts::KernelFacts facts;
  facts::Proof proof;
  std::set<Dim3> assumedShapes;  ///< The proof's block shapes that no launch states.
  /// A hazard that occurs only under the prover's inputs.
  std::optional<facts::Hazard> counterexample;
};

/// Runs and proves one kernel. The two caches do not affect the result.
KernelAnalysis examine(const ir::Kernel& kernel, const ir::Launchers& launchers, const KernelTask& task,
                       launch::HostSliceCache& hosts, Memo* memo = nullptr);

/// Builds a kernel's result, except for the part of its reason that names lines.
KernelResult summarize(const KernelAnalysis& examination);

/// Appends the ledger's entries to the kernel's reason.
void completeReason(KernelResult& kernel);

/// One task for a kernel, or one for each launch in the embedding file.
std::vector<KernelTask> tasksFor(const Request& request, const ir::Kernel& kernel);

}  // namespace smemlint::analysis
