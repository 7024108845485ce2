#pragma once

#include <llvm/ADT/ArrayRef.h>

#include "smemlint/facts/proof.h"
#include "smemlint/scenarios/exploration.h"

namespace smemlint::scenarios {

/// Whether the plan synchronises in a way that only a run can follow.
bool needsRunForProof(const exec::Plan& plan);

/// Proves a kernel by running each launch to its end. If no branch, address or count rests on anything that
/// the launch leaves open, and the barriers pair up alike under every schedule, the order of one run is that
/// of all.
facts::Proof proveByRuns(const Subject& subject, const Exploration& runs,
                         llvm::ArrayRef<facts::LaunchCase> launches);

}  // namespace smemlint::scenarios
