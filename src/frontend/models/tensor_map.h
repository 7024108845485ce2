#pragma once

#include "smemlint/ir/builder.h"

/// A tensor map is opaque, so its first word is free to carry the size of its box from the host to the
/// device.
namespace smemlint::frontend {

/// The bytes that a copy through a tensor map moves; negative if the host's encoding was not in sight.
ir::Value boxBytes(ir::Builder& build, ir::Value map);

}  // namespace smemlint::frontend
