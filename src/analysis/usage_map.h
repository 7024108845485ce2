#pragma once

#include "smemlint/facts/facts.h"
#include "smemlint/model/usage.h"

namespace smemlint::analysis {

/// All but the counts of blocks, which have to wait for the padding that the rest of the file brings.
/// Empty if the kernel takes no shared memory.
std::optional<Usage> mapUsage(const facts::KernelFacts& kernel);

/// Accounts for the padding up to `staticBytes`, and counts the blocks that fit on a multiprocessor.
void settleUsage(Usage& usage, std::uint64_t staticBytes, const Architecture& target);

}  // namespace smemlint::analysis
