#pragma once

#include "smemlint/explore/exploration.h"

namespace smemlint::explore {

/// The launches that a proof has to cover.
struct Survey {
  std::vector<facts::LaunchCase> cases;
  std::set<Dim3> assumed;  ///< The shapes that no launch states.
  ir::Ledger ledger;
};

/// Accounts for every launch of the kernel in its file: each is among the cases, or in the ledger. A shape
/// that host code leaves open is taken from the runs.
Survey surveyLaunches(const KernelContext& context, const Exploration& runs);

/// Where the search finds no inputs that lead to a launch, it takes the branches on the way regardless. This
/// is false if no path of the host code then makes the trial's launch.
bool canHappen(const KernelContext& context, const Trial& trial);

}  // namespace smemlint::explore
