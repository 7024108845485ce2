#pragma once

#include <llvm/ADT/ArrayRef.h>

#include "smemlint/explore/exploration.h"
#include "smemlint/facts/proof.h"

namespace smemlint::prove {

/// Proves a kernel by running each launch to its end. If no branch, address or count rests on anything that
/// the launch leaves open, and the barriers pair up alike under every schedule, the order of one run is that
/// of all.
facts::Proof proveByRuns(const explore::KernelContext& context, const explore::Exploration& runs,
                         llvm::ArrayRef<facts::LaunchCase> launches);

}  // namespace smemlint::prove
