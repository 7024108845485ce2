#pragma once

#include "smemlint/explore/exploration.h"
#include "smemlint/facts/witness.h"

namespace smemlint::explore {

/// Keeps the runs alive, since only the rules know which few hazards are worth another.
std::shared_ptr<const facts::Witness> witnessOf(std::shared_ptr<Exploration> runs, const Trial& trial,
                                                const detect::Observation& seen);

}  // namespace smemlint::explore
