#pragma once

#include <llvm/ADT/StringRef.h>

#include "smemlint/frontend/toolchain.h"

namespace smemlint::driver {

/// Does to the macros what a flag of GCC or Clang does, such as -fopenmp or -march. Most flags do nothing.
void applyHostFlag(llvm::StringRef flag, frontend::Macros& macros);

}  // namespace smemlint::driver
