#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/JSON.h>

namespace smemlint::audit {

/// Computes a value in a copy of this process, which must have one thread. A crash there is an error here.
llvm::Expected<llvm::json::Value> isolated(llvm::function_ref<llvm::json::Value()> compute);

}  // namespace smemlint::audit
