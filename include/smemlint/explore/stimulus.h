#pragma once

#include "smemlint/explore/trials.h"
#include "smemlint/facts/witness.h"

namespace smemlint::explore {

/// Completes a trial to a launch that a GPU can run: with every argument, and the reach of every buffer.
/// `types` are those of Program::params.
facts::Stimulus stimulusOf(Trials& trials, const Trial& trial, const std::vector<ir::Type>& types);

}  // namespace smemlint::explore
