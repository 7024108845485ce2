#pragma once

#include "smemlint/facts/profile.h"
#include "smemlint/scenarios/exploration.h"

/// What the rules need to know of a kernel besides its hazards.
namespace smemlint::analysis {

void describeCode(const exec::Plan& plan, facts::KernelFacts& facts);
void describeLaunches(const scenarios::Subject& subject, scenarios::Exploration& runs,
                      facts::KernelFacts& facts);
/// The launches too.
void describeRuns(const scenarios::Subject& subject, scenarios::Exploration& runs, facts::KernelFacts& facts);
/// Runs the trials again, and watches where each thread's accesses go.
facts::Profile profile(scenarios::Trials& trials);

}  // namespace smemlint::analysis
