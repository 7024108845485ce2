#pragma once

#include <llvm/ADT/ArrayRef.h>

#include "cmake_syntax.h"

/// CMake's commands that only compute variables.
namespace smemlint::project::cmake {

/// Runs `list`, `string` or `math`, whose first argument is `operation`. `operands` is not empty.
void compute(llvm::StringRef command, llvm::StringRef operation, llvm::ArrayRef<std::string> operands,
             Variables& variables);

/// Runs `cmake_parse_arguments`.
void parseArguments(llvm::ArrayRef<std::string> arguments, Variables& variables);

}  // namespace smemlint::project::cmake
