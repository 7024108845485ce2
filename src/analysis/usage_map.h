#pragma once

#include "smemlint/facts/facts.h"
#include "smemlint/model/usage.h"

namespace smemlint::analysis {

/// Maps a kernel's shared memory, if it has any. settleUsage completes the result.
std::optional<SharedFootprint> mapUsage(const facts::KernelFacts& kernel);

/// Adds the padding up to `staticBytes`, and computes occupancy.
void settleUsage(SharedFootprint& usage, std::uint64_t staticBytes, const Architecture& target);

}  // namespace smemlint::analysis
