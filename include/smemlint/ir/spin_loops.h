#pragma once

#include "smemlint/ir/points_to.h"

namespace smemlint::ir {

/// Ends each loop that polls one word of shared memory with a Yield. A volatile flag that it polls becomes
/// atomic, as PTX has it.
void yieldInSpinLoops(Program& program);

/// The same for global memory, in a slice. A volatile load that a loop waits on becomes atomic.
Code yieldOnGlobalFlags(const Program& program, const PointsTo& pointsTo, Code code);

/// Puts a Linger before each write to a flag, if the program orders threads by flags.
void lingerBeforeSignals(Program& program);

}  // namespace smemlint::ir
