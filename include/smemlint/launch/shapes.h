#pragma once

#include "smemlint/exec/plan.h"

namespace smemlint::launch {

/// The block shapes to assume for a kernel with no launch in sight: the likeliest, then other ordinary ones.
/// `fits` says whether a shape passes the kernel's assertions and keeps its unguarded indices in bounds.
std::vector<Dim3> assumeShapes(const exec::ExecutionPlan& plan, std::uint32_t launchBounds,
                               llvm::function_ref<bool(Dim3)> fits);

/// The block shapes that pass the kernel's assertions, of those with the `fixed` extents, where 0 stands for
/// any. Nullopt if there are too many to prove each.
std::optional<std::vector<Dim3>> assertedShapes(const exec::ExecutionPlan& plan, Dim3 fixed,
                                                std::uint32_t mostThreads);

}  // namespace smemlint::launch
