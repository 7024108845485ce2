#pragma once

#include <clang/Lex/PPCallbacks.h>

#include <set>

#include "precompile.h"

namespace smemlint::frontend {

/// Libraries that are precompiled come ahead of the file. This is how far the parse has shown that to be
/// harmless.
struct LibraryOrder {
  const HeaderTerms* terms = nullptr;
  std::set<std::string> awaited;    ///< The file has not come to their #include yet.
  std::set<std::string> confirmed;  ///< It came there before anything went wrong.
  bool broken = false;
};

/// Breaks the order if the file defines a macro that an awaited library could see, or sees one of such a
/// library.
std::unique_ptr<clang::PPCallbacks> guardOrder(LibraryOrder& order, const Options& options,
                                               const clang::SourceManager& sources);

}  // namespace smemlint::frontend
