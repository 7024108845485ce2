#pragma once

#include <llvm/ADT/DenseSet.h>

#include <optional>
#include <set>

#include "smemlint/launch/hosts.h"

namespace smemlint::launch {

/// Every combination of values that the operands of a host plan's launch can have, whatever the inputs.
/// Unlike a run, this leaves nothing out. `exposed` are the variables that may hold anything. Returns nothing
/// if it takes too many steps.
PossibleValues possibleValues(const exec::ExecutionPlan& host, const llvm::DenseSet<std::uint32_t>& exposed);

}  // namespace smemlint::launch
