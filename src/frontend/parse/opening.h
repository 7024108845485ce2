#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace smemlint::frontend {

/// Source text that includes the large CUDA libraries with which a file opens, before it declares or defines
/// anything. Reading that first changes nothing but the time that the file's own #include lines take.
std::string openingLibraries(llvm::StringRef source);

}  // namespace smemlint::frontend
