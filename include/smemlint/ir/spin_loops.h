#pragma once

#include "smemlint/ir/program.h"

namespace smemlint::ir {

/// Turns each test of an mbarrier that a loop repeats until it passes into a wait. Returns whether there was
/// any; simplifying then removes the loop.
bool waitInSpinLoops(Program& program);

/// Ends each loop that polls one word of shared memory with a Yield. A volatile flag that it polls becomes
/// atomic, as PTX has it.
void yieldInSpinLoops(Program& program);

}  // namespace smemlint::ir
