#pragma once

#include <llvm/ADT/StringRef.h>

#include "smemlint/ir/builder.h"

/// Lowering helpers for block clusters, used by PTX and built-ins.
namespace smemlint::ptx::cluster {

/// Reads a cluster register such as `cluster_ctarank` or `clusterid`. kNoValue for any other name.
ir::Value specialRegister(ir::Builder& build, llvm::StringRef name, unsigned axis);
ir::Value ownRank(ir::Builder& build);

/// Maps a shared address to the block with the given cluster rank.
ir::Value peer(ir::Builder& build, ir::Value address, ir::Value rank);
/// The rank of the block that an address is in.
ir::Value owner(ir::Builder& build, ir::Value address);

/// Whether a generic address is in the shared memory of the thread's own block.
ir::Value isInOwnBlock(ir::Builder& build, ir::Value address);

/// Runs `body` for the rank of each block in a mask.
void forEachBlock(ir::Builder& build, ir::Value mask, llvm::function_ref<void(ir::Value)> body);

}  // namespace smemlint::ptx::cluster
