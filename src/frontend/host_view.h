#pragma once

#include <llvm/ADT/StringMap.h>

#include "smemlint/frontend/parsed.h"
#include "smemlint/frontend/source_map.h"
#include "smemlint/frontend/variation.h"

namespace smemlint::frontend {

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

}  // namespace smemlint::frontend
