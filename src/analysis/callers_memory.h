#pragma once

#include "smemlint/facts/facts.h"

/// Models a device function's pointer parameters as shared memory.
namespace smemlint::analysis {

/// Points every pointer parameter at its own shared array. Fails if the function may reach its caller's
/// memory another way.
std::optional<ir::Program> withSharedParameters(ir::Program function);

/// Makes shared the parameters that are read, and written at a thread-dependent index. Fails if there are
/// none.
std::optional<ir::Kernel> withSharedScratch(const ir::Kernel& function);

/// The races on the arrays that withSharedScratch added.
std::vector<facts::Hazard> racesOnScratch(const facts::KernelFacts& function);

}  // namespace smemlint::analysis
