#pragma once

#include "smemlint/ir/program.h"

namespace smemlint::ir {

/// Replaces each mask that clears bit 24 of a shared address with Op::Peer (mapa). On the GPU that bit is the
/// low bit of the block's cluster rank, so the mask addresses the even block of a pair.
void mapToEvenBlocks(Program& program);

}  // namespace smemlint::ir
