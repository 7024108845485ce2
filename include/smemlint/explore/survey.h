#pragma once

#include "smemlint/explore/exploration.h"

namespace smemlint::explore {

struct LaunchSurvey {
  std::vector<facts::LaunchCase> cases;
  std::set<Dim3> assumed;  ///< Block shapes that no launch states.
  ir::Ledger ledger;
};

/// Lists each launch in the kernel's file as a case or a ledger entry. Unknown shapes come from the runs.
LaunchSurvey surveyLaunches(const KernelContext& context, const KernelRuns& runs);

/// False if no host path makes the trial's launch. That occurs when the search forced branches to reach it.
bool canHappen(const KernelContext& context, const ScenarioRun& trial);

}  // namespace smemlint::explore
