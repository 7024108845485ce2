#pragma once

#include <optional>

#include "smemlint/facts/facts.h"

/// A device function cannot know whether the memory that it is given is shared.
namespace smemlint::analysis {

/// The function with each pointer that it is given leading to a shared array of its own. Nothing if it may
/// reach its caller's memory in some other way.
std::optional<ir::Program> withSharedParameters(ir::Program function);

/// The function with only its scratch arrays so: those that it indexes by thread, and both reads and writes.
/// Nothing if there are none.
std::optional<ir::Kernel> withSharedScratch(const ir::Kernel& function);

/// Of the hazards that were found in the latter, the races on scratch that the whole block must have in
/// common.
std::vector<facts::Hazard> racesOnScratch(const facts::KernelFacts& function);

}  // namespace smemlint::analysis
