#pragma once

#include "smemlint/ir/program.h"

namespace smemlint::ir {

/// Ends each loop that polls one word of shared memory with a Yield. A volatile flag that it polls becomes
/// atomic, as PTX has it.
void yieldInSpinLoops(Program& program);

/// Puts a Linger before each write to a flag, if the program orders threads by flags.
void lingerBeforeSignals(Program& program);

}  // namespace smemlint::ir
