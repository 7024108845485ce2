#pragma once

#include <optional>

#include "smemlint/ir/program.h"

namespace smemlint::analysis {

/// A device function in which each pointer that it is given leads to a shared array of its own. Nothing if it
/// may reach its caller's memory in some other way.
std::optional<ir::Program> withSharedParameters(ir::Program function);

}  // namespace smemlint::analysis
