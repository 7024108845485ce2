#pragma once

#include "smemlint/explore/exploration.h"

namespace smemlint::explore {

/// The inputs of `host` and of the kernel that give a counterexample's values. Empty if no run can make its
/// launch.
std::optional<std::pair<LaunchOrigin, Scenario>> scenarioFor(const KernelContext& context,
                                                             const KernelRuns& earlier,
                                                             const Counterexample& counterexample,
                                                             const ExecutionPlan* host);

}  // namespace smemlint::explore
