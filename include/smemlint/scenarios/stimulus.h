#pragma once

#include "smemlint/facts/witness.h"
#include "smemlint/scenarios/trials.h"

namespace smemlint::scenarios {

/// Completes a trial to a launch that a GPU can run: with every argument, and the reach of every buffer.
/// `types` are those of Program::params.
facts::Stimulus stimulusOf(Trials& trials, const Trial& trial, const std::vector<ir::Type>& types);

}  // namespace smemlint::scenarios
