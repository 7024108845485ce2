#pragma once

#include "smemlint/ir/program.h"

namespace smemlint::ir {

/// Turns each test of an mbarrier that is repeated until it passes into a wait. Returns whether there was
/// any; simplifying then removes the loop.
bool waitInsteadOfRetrying(Program& program);

}  // namespace smemlint::ir
