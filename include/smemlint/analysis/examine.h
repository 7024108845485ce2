#pragma once

#include "smemlint/analysis/analyze.h"
#include "smemlint/facts/facts.h"
#include "smemlint/facts/proof.h"
#include "smemlint/ir/stated_launch.h"
#include "smemlint/launch/hosts.h"

namespace smemlint::analysis {

class Twins;

struct Task {
  Architecture target;
  StatedLaunch stated;
  std::vector<ir::LedgerEntry> outerLedger;  ///< Of the file around an embedded program.
  bool profiles = false;                     ///< It takes a second run of every scenario.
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
                    launch::HostCache& hosts, Twins* twins = nullptr);

/// A kernel's result but for its reason and assumptions, whose words depend on where the lines are.
struct Summary {
  KernelResult result;
  std::string lead;  ///< What the reason starts with.
  bool needsProof = false;
  std::vector<ir::LedgerEntry> ledger;
};

/// Reads the verdict off the proof and the ledger.
Summary summarize(const Examination& examination);
KernelResult putIntoWords(const Summary& summary);

}  // namespace smemlint::analysis
