#pragma once

#include <llvm/Support/Error.h>

#include <string>
#include <vector>

#include "smemlint/frontend/options.h"

namespace smemlint::frontend {

/// Clang's arguments for a device-side parse that sees what nvcc would. Fails if there are no CUDA headers.
llvm::Expected<std::vector<std::string>> clangArguments(const Options& options);

}  // namespace smemlint::frontend
