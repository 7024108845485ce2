#pragma once

#include "smemlint/facts/witness.h"
#include "smemlint/scenarios/exploration.h"

namespace smemlint::judge {

/// Keeps the runs alive, since only the rules know which few hazards are worth another.
std::shared_ptr<const facts::Witness> witnessOf(std::shared_ptr<scenarios::Exploration> runs,
                                                const scenarios::Trial& trial,
                                                const detect::Observation& seen);

}  // namespace smemlint::judge
