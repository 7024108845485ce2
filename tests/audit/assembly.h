#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

#include <vector>

#include "item.h"

/// Reads inline PTX as LLVM holds it, with `$0` for the first operand. It shares nothing with the frontend's
/// reader, and needs only opcodes and addresses.
namespace smemlint::audit {

/// `mayBeShared` is asked about operands, by number, for an instruction that names no state space.
std::vector<Effect> assemblyEffects(llvm::StringRef text, llvm::function_ref<bool(unsigned)> mayBeShared);

/// Whether the text starts with a `trap` or an `exit` that no predicate guards.
bool alwaysStops(llvm::StringRef text);

}  // namespace smemlint::audit
