#pragma once

#include "smemlint/ir/program.h"

namespace smemlint::ir {

/// The GPU keeps a block's rank in its cluster from bit 24 of a shared address. Code for pairs of blocks
/// clears that bit to reach the even one. Our addresses are laid out otherwise, so each such mask becomes a
/// Peer.
void mapToEvenBlocks(Program& program);

}  // namespace smemlint::ir
