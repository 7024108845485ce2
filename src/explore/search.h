#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "smemlint/exec/inputs.h"
#include "smemlint/exec/run.h"

namespace smemlint::explore {

using exec::FailedPrecondition;
using exec::InputTable;
using exec::Scenario;

/// What is still wrong with a scenario; nothing once the budget for asking is spent.
using Probe = llvm::function_ref<std::optional<std::vector<FailedPrecondition>>(const Scenario&)>;

/// Changes one input at a time until nothing is wrong, or nothing helps. It prefers ordinary values, and
/// changes the scenario only where that removes a miss. Returns the misses that remain. Given
/// `thresholds`, it also tries values that are large enough to pass them.
std::vector<FailedPrecondition> search(Scenario& scenario, const InputTable& inputs, Probe probe,
                                       llvm::ArrayRef<std::int64_t> thresholds = {});

}  // namespace smemlint::explore
