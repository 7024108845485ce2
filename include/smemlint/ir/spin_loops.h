#pragma once

#include "smemlint/ir/program.h"

namespace smemlint::ir {

/// Turns each test of an mbarrier that a loop repeats until it passes into a wait. Returns whether there was
/// any; simplifying then removes the loop.
bool waitInSpinLoops(Program& program);

}  // namespace smemlint::ir
