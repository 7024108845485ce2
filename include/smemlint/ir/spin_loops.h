#pragma once

#include "smemlint/ir/points_to.h"

namespace smemlint::ir {

/// Ends each loop that polls a shared word with a Yield. Volatile accesses to that flag become atomic.
void yieldInSpinLoops(Program& program);

/// Ends each loop of a slice that polls global memory with a Yield. Volatile polling loads become atomic.
Code yieldOnGlobalFlags(const Program& program, const PointsTo& pointsTo, Code code);

/// Puts a Linger before each atomic write to shared memory, if the program has a release.
void lingerBeforeSignals(Program& program);

}  // namespace smemlint::ir
