#pragma once

#include "smemlint/analysis/analyze.h"
#include "smemlint/facts/facts.h"
#include "smemlint/facts/proof.h"
#include "smemlint/ir/stated_launch.h"
#include "smemlint/launch/hosts.h"
#include "smemlint/model/result.h"
#include "smemlint/support/memo.h"

namespace smemlint::analysis {

struct Task {
  Architecture target;
  StatedLaunch stated;
  std::vector<ir::LedgerEntry> outerLedger;  ///< Of the file around an embedded program.
  std::optional<Remark> unknownMacro;
  bool profiles = false;  ///< It takes a second run of every scenario.
  bool proves = true;
  bool followsGlobal = false;  ///< It takes runs of several blocks.
};

struct Examination {
  facts::KernelFacts facts;
  facts::Proof proof;
  std::set<Dim3> assumedShapes;  ///< Those of the proof's that no launch states.
  /// A race or a divergent barrier that shows only under the prover's inputs.
  std::optional<facts::Hazard> counterexample;
};

/// Takes one kernel through the engines. The result depends on nothing but the arguments, and not on the two
/// caches.
Examination examine(const ir::Kernel& kernel, const ir::Launchers& launchers, const Task& task,
                    launch::HostCache& hosts, Memo* memo = nullptr);

/// A kernel's result. Its reason has only its start, since the rest names lines, and those may move while the
/// result is stored.
KernelResult summarize(const Examination& examination);

/// Adds what the ledger says to the reason.
void completeReason(KernelResult& kernel);

}  // namespace smemlint::analysis
