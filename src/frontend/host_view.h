#pragma once

#include <llvm/ADT/StringMap.h>

#include "smemlint/frontend/parsed.h"
#include "smemlint/frontend/source_map.h"

namespace smemlint::frontend {

/// Tells from the device's parse where the host's compiler, which has no `__CUDA_ARCH__`, reads other code.
class HostView {
 public:
  HostView(const Parsed& parsed, const SourceMap& sources);

  /// Where the host's version of a function is another, or where text that only the host reads names it.
  /// Invalid if neither is so.
  clang::SourceLocation difference(const clang::FunctionDecl& function);

 private:
  [[nodiscard]] bool isDeviceOnly(clang::SourceLocation where) const;
  bool differs(const clang::Decl& declaration);
  bool differs(const clang::Stmt* code);

  const Parsed& parsed_;
  const SourceMap& sources_;
  llvm::StringMap<clang::SourceLocation> hostOnlyUses_;
  llvm::DenseMap<const clang::Decl*, bool> differs_;
};

}  // namespace smemlint::frontend
