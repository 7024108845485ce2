#pragma once

#include "smemlint/explore/exploration.h"

namespace smemlint::explore {

/// Repeats the first run that shows each hazard with other assumptions: other block shapes, and for global
/// memory unequal sizes. judge/assumption_test.h reads the outcome.
void challengeHazards(KernelRuns& runs);

}  // namespace smemlint::explore
