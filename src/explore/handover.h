#pragma once

#include "smemlint/facts/proof.h"
#include "trials.h"

/// What passes between the explorer and the prover.
namespace smemlint::explore {

/// One case for each launch statement and block shape, with the integer arguments that are constants of the
/// host code and the same in all of its trials.
std::vector<facts::LaunchCase> launchCasesOf(const ir::Program& program, const std::deque<Trial>& trials);

}  // namespace smemlint::explore
