#pragma once

#include <llvm/ADT/StringMap.h>

#include "smemlint/lower/variation.h"
#include "smemlint/parse/parsed.h"
#include "smemlint/parse/source_map.h"

namespace smemlint::lower {

using namespace parse;

/// Tells from the device's parse where the host's compiler, which has no `__CUDA_ARCH__`, reads other code.
class HostView {
 public:
  explicit HostView(const Parsed& parsed);

  /// Where the host's version of a function is another, or where text that only the host reads names it.
  /// Invalid if neither is so.
  clang::SourceLocation difference(const clang::FunctionDecl& function);

 private:
  const Parsed& parsed_;
  Variation variation_;
  llvm::StringMap<clang::SourceLocation> hostOnlyUses_;
};

}  // namespace smemlint::lower
