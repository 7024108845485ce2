#pragma once

#include "smemlint/explore/trials.h"
#include "smemlint/facts/witness.h"

namespace smemlint::explore {

/// The arguments, data and buffer sizes that reproduce a run on a GPU. `types` are the parameter types.
facts::LaunchInputs stimulusOf(ScenarioRunner& trials, const ScenarioRun& trial,
                               const std::vector<ir::Type>& types);

}  // namespace smemlint::explore
