#pragma once

#include "smemlint/explore/exploration.h"
#include "smemlint/facts/profile.h"

/// Collects a kernel's facts other than hazards.
namespace smemlint::analysis {

void describeCode(const exec::ExecutionPlan& plan, facts::KernelFacts& facts);
void describeLaunches(const explore::KernelContext& context, explore::KernelRuns& runs,
                      facts::KernelFacts& facts);
/// Adds what the simulated runs observed to `facts`, and calls describeLaunches.
void describeRuns(const explore::KernelContext& context, explore::KernelRuns& runs,
                  facts::KernelFacts& facts);
/// Repeats the simulated runs to collect shared access patterns.
facts::AccessProfile profile(explore::ScenarioRunner& trials);

}  // namespace smemlint::analysis
