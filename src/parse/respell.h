#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace smemlint::parse {

/// Rewrites what nvcc accepts and Clang does not: launch chevrons split by spaces, as some editors format
/// them, `asm` operands with no comma between them, and the constraint "C", which becomes "X". All other
/// tokens keep their places. `source` must end in a NUL.
std::string respell(llvm::StringRef source);

}  // namespace smemlint::parse
