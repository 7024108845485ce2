#pragma once

#include "smemlint/explore/exploration.h"

namespace smemlint::explore {

/// The slice that the runs execute, for a SymbolicRun.
ir::StandaloneSlice sliceOf(const KernelContext& context, const KernelRuns& runs);

/// The inputs of `host` and of the kernel that give a counterexample's values. Empty if no run can make its
/// launch.
std::optional<std::pair<LaunchOrigin, Scenario>> scenarioFor(const KernelContext& context,
                                                             const KernelRuns& earlier,
                                                             const Counterexample& counterexample,
                                                             const ExecutionPlan* host);

}  // namespace smemlint::explore
