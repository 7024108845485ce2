#pragma once

#include "smemlint/explore/exploration.h"
#include "smemlint/facts/profile.h"

/// Collects a kernel's facts other than hazards.
namespace smemlint::analysis {

void describeCode(const exec::ExecutionPlan& plan, facts::KernelFacts& facts);
void describeLaunches(const explore::KernelContext& context, explore::KernelRuns& runs,
                      facts::KernelFacts& facts);
/// Describes the runs, and calls describeLaunches.
void describeRuns(const explore::KernelContext& context, explore::KernelRuns& runs,
                  facts::KernelFacts& facts);
/// Reruns the trials to profile shared accesses.
facts::Profile profile(explore::ScenarioRunner& trials);

}  // namespace smemlint::analysis
