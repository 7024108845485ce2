#pragma once

#include "smemlint/analysis/analyze.h"
#include "smemlint/facts/facts.h"
#include "smemlint/launch/hosts.h"
#include "smemlint/prove/proof.h"
#include "smemlint/support/memo.h"

namespace smemlint::analysis {

struct KernelTask {
  Architecture target;
  UserLaunch stated;
  /// What was assumed or not understood in the Python file that embeds the kernel.
  std::vector<ir::LedgerEntry> outerLedger;
  std::optional<LocatedMessage> unknownMacro;
  bool profiles = false;  ///< Collect access patterns, which repeats every simulated run.
  bool proves = true;
  bool followsGlobal = false;  ///< Look for races on global memory.
  bool dumpsScenarios = false;
};

struct KernelAnalysis {
  facts::KernelFacts facts;
  prove::Proof proof;
  std::set<Dim3> assumedShapes;  ///< Block shapes that the proof assumed; no launch gives them.
  /// A hazard that occurs only under the prover's inputs.
  std::optional<facts::Hazard> counterexample;
  bool restsOnCallers = false;  ///< Launches or calls in other files could change the result.
  std::string scenarios;        ///< What was run, on request.
};

/// Simulates one kernel and tries to prove it. `hosts` and `memo` are only caches.
KernelAnalysis examine(const ir::Kernel& kernel, const ir::KernelCallers& launchers, const KernelTask& task,
                       launch::HostSliceCache& hosts, Memo* memo = nullptr);

/// Builds a kernel's result. completeReason must then finish its `reason` text.
KernelResult summarize(const KernelAnalysis& examination);

/// Appends the assumptions and analysis limits to the text that explains the kernel's verdict.
void completeReason(KernelResult& kernel);

/// One task for a kernel, or one for each launch in the embedding file.
std::vector<KernelTask> tasksFor(const AnalysisRequest& request, const ir::Kernel& kernel);

}  // namespace smemlint::analysis
