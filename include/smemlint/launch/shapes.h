#pragma once

#include "smemlint/exec/plan.h"

namespace smemlint::launch {

/// The block shapes to assume for a kernel with no launch in sight: the likeliest, then other ordinary ones.
/// `fits` says whether a shape passes the kernel's assertions and keeps its unguarded indices in bounds.
std::vector<Dim3> assumeShapes(const exec::ExecutionPlan& plan, std::uint32_t launchBounds,
                               llvm::function_ref<bool(Dim3)> fits);

}  // namespace smemlint::launch
