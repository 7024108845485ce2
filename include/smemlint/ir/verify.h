#pragma once

#include "smemlint/ir/program.h"

namespace smemlint::ir {

/// Throws an InternalError unless `code`, the program's or a slice of it, is well formed: scopes nest,
/// indices are in range, and operands are present and well typed.
void verify(const Program& program, const Code& code);

}  // namespace smemlint::ir
