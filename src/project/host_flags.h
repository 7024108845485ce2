#pragma once

#include <llvm/ADT/StringRef.h>

#include "smemlint/model/toolchain.h"

namespace smemlint::project {

/// Does to the macros what a flag of GCC or Clang does, such as -fopenmp or -march. Most flags do nothing.
void applyHostFlag(llvm::StringRef flag, Macros& macros);

}  // namespace smemlint::project
