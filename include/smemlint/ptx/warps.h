#pragma once

#include "smemlint/ir/builder.h"

/// What PTX and the built-ins share about instructions that the lanes of a warp run together.
namespace smemlint::ptx {

/// Emits the wait of the lanes for each other, before such an instruction. With no mask, it names them all.
void gatherWarp(ir::Builder& build, ir::Gathering gathering, ir::SiteId site, ir::Value mask = ir::kNoValue);

struct NamedBarrier {
  ir::Value id = ir::kNoValue;
  ir::Value count = ir::kNoValue;  ///< With none, it is for the whole block.
  bool aligned = false;            ///< The lanes of a warp must all come to the same instruction.
  bool waits = true;
  ir::Value vote = ir::kNoValue;
};

void emitNamedBarrier(ir::Builder& build, const NamedBarrier& barrier, ir::SiteId site);

}  // namespace smemlint::ptx
