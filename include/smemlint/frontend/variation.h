#pragma once

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>

namespace clang {
class Decl;
class SourceManager;
}  // namespace clang

namespace smemlint::frontend {

/// Which declarations may mean something else if some stretches of text do: those that hold one or lie in
/// one, and those that use a constant, a type or a function's result that does.
class Variation {
 public:
  Variation(const clang::SourceManager& sources, llvm::ArrayRef<clang::SourceRange> varying)
      : sources_(sources), varying_(varying) {}

  bool affects(const clang::Decl& declaration);

 private:
  class UseFinder;

  [[nodiscard]] bool isVarying(clang::SourceLocation where) const;

  const clang::SourceManager& sources_;
  llvm::ArrayRef<clang::SourceRange> varying_;
  llvm::DenseMap<const clang::Decl*, bool> affected_;
};

}  // namespace smemlint::frontend
