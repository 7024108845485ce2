#pragma once

#include "smemlint/explore/exploration.h"

namespace smemlint::explore {

struct LaunchInventory {
  std::vector<symbolic::LaunchCase> cases;
  std::vector<const ExecutionPlan*> hosts;  ///< For each case, host code that launches it, or null.
  std::set<Dim3> assumed;                   ///< Block shapes that no launch states.
  ir::Ledger ledger;
};

/// Lists the launch configurations that a proof must cover, and the launches that cannot be analysed. Takes
/// unknown block shapes from `runs`.
LaunchInventory surveyLaunches(const KernelContext& context, const KernelRuns& runs);

/// False if no path through host code can make this run's launch with its block shape.
bool canHappen(const KernelContext& context, const ScenarioRun& trial);

}  // namespace smemlint::explore
