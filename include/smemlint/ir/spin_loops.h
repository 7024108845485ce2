#pragma once

#include "smemlint/ir/points_to.h"

namespace smemlint::ir {

/// Makes each loop that polls a shared flag yield to other threads, and the flag's volatile accesses atomic.
void yieldInSpinLoops(Program& program);

/// Makes each loop that polls global memory yield to other threads, and its volatile polling loads atomic.
Code yieldOnGlobalFlags(const Program& program, const PointsTo& pointsTo, Code code);

/// If the program has a release, lets runs delay a thread (Op::Linger) before each shared atomic write.
void lingerBeforeSignals(Program& program);

}  // namespace smemlint::ir
