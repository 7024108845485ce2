#pragma once

#include <array>
#include <set>

#include "smemlint/ir/program.h"

namespace smemlint::launch {

using Extents = std::array<std::set<std::uint32_t>, 3>;

/// For each axis, the constants that a kernel uses in the place of blockDim: as in `blockIdx.x * 64 +
/// threadIdx.x`, as the step of a loop that starts at the thread's index, or to instantiate a collective.
Extents statedExtents(const ir::Program& program);

}  // namespace smemlint::launch
