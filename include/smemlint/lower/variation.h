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

/// Finds the declarations whose meaning depends on given source ranges: those that contain or lie in a range,
/// and those that use an affected constant, type or function result.
class ChangeImpactAnalysis {
 public:
  /// Also treats every occurrence of an identifier in `names` as one of the source ranges.
  ChangeImpactAnalysis(const clang::SourceManager& sources, llvm::ArrayRef<clang::SourceRange> varying,
                       llvm::ArrayRef<std::string> names = {})
      : sources_(sources), varying_(varying), names_(llvm::from_range, names) {}

  bool affects(const clang::Decl& declaration);

 private:
  class UseFinder;

  [[nodiscard]] bool isVarying(clang::SourceLocation where) const;
  /// True if `tokens` contains one of the ranges or names given to the constructor.
  [[nodiscard]] bool spans(const clang::ASTContext& ast, clang::SourceRange tokens) const;

  const clang::SourceManager& sources_;
  llvm::ArrayRef<clang::SourceRange> varying_;
  llvm::StringSet<> names_;
  llvm::DenseMap<const clang::Decl*, bool> affected_;
};

}  // namespace smemlint::lower
