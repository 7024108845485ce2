#pragma once

#include "smemlint/ir/program.h"

namespace smemlint::ir {

/// Throws an InternalError unless the code, which is the program's or a slice of it, has the form that the
/// engines rely on: scopes nest, every index is in its table, and operands are present and of the right type.
void verify(const Program& program, const Code& code);

}  // namespace smemlint::ir
