#pragma once

#include "smemlint/facts/profile.h"
#include "trials.h"

namespace smemlint::explore {

/// Runs the trials again, and watches where each thread's accesses go.
facts::Profile profile(const Plan& plan, Trials& trials);

}  // namespace smemlint::explore
