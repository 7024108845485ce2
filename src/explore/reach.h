#pragma once

#include "smemlint/explore/exploration.h"

namespace smemlint::explore {

/// Asks the solver for inputs that lead to each shared access and barrier that no run has reached, and adds a
/// run with them.
void solveForUnreached(const KernelContext& context, KernelRuns& runs);

}  // namespace smemlint::explore
