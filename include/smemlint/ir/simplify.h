#pragma once

#include "smemlint/ir/program.h"

namespace smemlint::ir {

/// Turns local variables into registers, and removes what constants decide and what nothing uses.
/// References, lambdas and wrapper structs dissolve here, one level of indirection a round.
void simplify(Program& program);

}  // namespace smemlint::ir
