#pragma once

#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/DenseSet.h>

#include <set>

#include "precompile.h"

namespace smemlint::parse {

/// Libraries that are precompiled come ahead of the file. This is how far the parse has shown that to be
/// harmless.
struct LibraryOrder {
  const PchValidity* terms = nullptr;
  std::set<std::string> awaited;         ///< The file has not come to their #include yet.
  std::set<std::string> confirmed;       ///< It came there before anything went wrong.
  llvm::DenseSet<std::uint64_t> unseen;  ///< The libraries' headers that the file would not have read yet.
  bool broken = false;
};

/// Breaks the order if the file defines a macro that an awaited library could see, or sees one of such a
/// library.
void guardOrder(LibraryOrder& order, const ParseOptions& options, clang::Preprocessor& preprocessor);

}  // namespace smemlint::parse
