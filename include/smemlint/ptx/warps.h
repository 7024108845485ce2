#pragma once

#include "smemlint/ir/builder.h"

/// Lowering helpers for warp-wide instructions, used by PTX and built-ins.
namespace smemlint::ptx {

/// Emits an instruction at which the lanes in `mask` (default: all) wait for each other.
void gatherWarp(ir::Builder& build, ir::ConvergeKind gathering, ir::SiteId site,
                ir::Value mask = ir::kNoValue);

struct NamedBarrier {
  ir::Value id = ir::kNoValue;
  ir::Value count = ir::kNoValue;  ///< kNoValue means the whole block.
  bool aligned = false;            ///< The lanes of a warp must all come to the same instruction.
  bool waits = true;
  ir::Value vote = ir::kNoValue;
};

void emitNamedBarrier(ir::Builder& build, const NamedBarrier& barrier, ir::SiteId site);

}  // namespace smemlint::ptx
