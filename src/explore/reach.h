#pragma once

#include "smemlint/explore/exploration.h"

namespace smemlint::explore {

/// Asks the solver about what the runs have not got past or to, and adds runs: past each assertion that no
/// inputs can meet and, while steps remain, to each unreached shared access and barrier.
void solveForTheRest(const KernelContext& context, KernelRuns& runs);

}  // namespace smemlint::explore
