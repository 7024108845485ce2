#pragma once

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringSet.h>

namespace clang {
class ASTContext;
class Decl;
class SourceManager;
}  // namespace clang

namespace smemlint::lower {

/// Which declarations may mean something else if some stretches of text do: those that hold one or lie in
/// one, and those that use a constant, a type or a function's result that does.
class Variation {
 public:
  /// Each of `names` counts as such a stretch, wherever it is written.
  Variation(const clang::SourceManager& sources, llvm::ArrayRef<clang::SourceRange> varying,
            llvm::ArrayRef<std::string> names = {})
      : sources_(sources), varying_(varying), names_(llvm::from_range, names) {}

  bool affects(const clang::Decl& declaration);

 private:
  class UseFinder;

  [[nodiscard]] bool isVarying(clang::SourceLocation where) const;
  /// Whether something that varies is written among the tokens.
  [[nodiscard]] bool spans(const clang::ASTContext& ast, clang::SourceRange tokens) const;

  const clang::SourceManager& sources_;
  llvm::ArrayRef<clang::SourceRange> varying_;
  llvm::StringSet<> names_;
  llvm::DenseMap<const clang::Decl*, bool> affected_;
};

}  // namespace smemlint::lower
