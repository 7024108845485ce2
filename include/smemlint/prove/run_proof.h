#pragma once

#include "smemlint/explore/exploration.h"
#include "smemlint/prove/proof.h"

namespace smemlint::prove {

/// Proves a kernel by running each launch to completion. One run covers all executions if no branch, address
/// or count depends on an unknown, and barriers pair up the same way in every schedule.
Proof proveByRuns(const explore::KernelContext& context, const explore::KernelRuns& runs,
                  llvm::ArrayRef<LaunchCase> launches);

/// Whether proveByRuns is worth a try on a kernel that does not need it.
bool runsMaySuffice(const explore::KernelRuns& runs, llvm::ArrayRef<LaunchCase> launches);

}  // namespace smemlint::prove
