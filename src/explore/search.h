#pragma once

#include "smemlint/explore/trials.h"

namespace smemlint::explore {

using exec::FailedPrecondition;
using exec::InputTable;

/// Returns a scenario's failed preconditions, or nullopt once the step budget is spent.
using Probe = llvm::function_ref<std::optional<Failures>(const Scenario&)>;

/// Changes one input at a time to satisfy preconditions, and returns those that still fail. `scenario`
/// changes only if a failure goes away. Also tries values above each of `thresholds`.
Failures search(Scenario& scenario, const InputTable& inputs, Probe probe,
                llvm::ArrayRef<std::int64_t> thresholds = {});

/// Counts an unreached launch as 32 failed preconditions, so that the input search prefers to reach it.
void addUnreachedPenalty(Failures& failures);

/// The largest constants that host code compares with or clamps to, in descending order.
std::vector<std::int64_t> thresholdsOf(const ExecutionPlan* host);

}  // namespace smemlint::explore
