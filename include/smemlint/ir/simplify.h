#pragma once

#include "smemlint/ir/program.h"

namespace smemlint::ir {

/// Promotes local variables to registers, folds constants and removes dead code.
void simplify(Program& program);

}  // namespace smemlint::ir
