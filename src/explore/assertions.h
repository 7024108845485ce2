#pragma once

#include "smemlint/explore/exploration.h"

namespace smemlint::explore {

/// Asks the solver whether an assertion that no run has met can be met at all, and else adds a run that goes
/// past it.
void runBrokenAssertions(const KernelContext& context, KernelRuns& runs);

}  // namespace smemlint::explore
