#pragma once

#include <clang/Lex/Preprocessor.h>

#include "precompile.h"

namespace smemlint::parse {

/// Precompiled libraries are read before the file. Tracks whether that reordering is harmless.
struct IncludeOrderState {
  const PchDependencies* validity = nullptr;
  std::set<std::string> awaited;         ///< Libraries whose #include is not reached yet.
  std::set<std::string> confirmed;       ///< Libraries whose #include was reached without conflict.
  llvm::DenseSet<std::uint64_t> unseen;  ///< Library headers that a plain parse would not have read yet.
  bool broken = false;
};

/// Sets `order.broken` if, above a precompiled library's #include, the file changes a macro that the library
/// mentions or uses one that it defines.
void guardOrder(IncludeOrderState& order, const ParseOptions& options, clang::Preprocessor& preprocessor);

}  // namespace smemlint::parse
