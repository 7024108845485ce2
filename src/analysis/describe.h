#pragma once

#include "smemlint/explore/exploration.h"
#include "smemlint/facts/profile.h"

/// What the rules need to know of a kernel besides its hazards.
namespace smemlint::analysis {

void describeCode(const exec::ExecutionPlan& plan, facts::KernelFacts& facts);
void describeLaunches(const explore::KernelContext& context, explore::Exploration& runs,
                      facts::KernelFacts& facts);
/// The launches too.
void describeRuns(const explore::KernelContext& context, explore::Exploration& runs,
                  facts::KernelFacts& facts);
/// Runs the trials again, and watches where each thread's accesses go.
facts::Profile profile(explore::Trials& trials);

}  // namespace smemlint::analysis
