#pragma once

#include <llvm/ADT/DenseMap.h>

#include <set>

#include "smemlint/frontend/parsed.h"

namespace clang {
class Decl;
class SourceManager;
}  // namespace clang

namespace smemlint::frontend {

/// What some headers may have a say in. In doubt, they have.
class Influence {
 public:
  /// `headers` are canonical paths. What they include counts as part of them.
  Influence(const Parsed& parsed, const std::set<std::string>& headers);

  /// Whether the file includes any of them.
  [[nodiscard]] bool exists() const { return !files_.empty(); }
  [[nodiscard]] bool holds(clang::SourceLocation where) const;
  /// Whether one of the declarations names something of theirs, directly or not.
  bool reaches(llvm::ArrayRef<const clang::Decl*> declarations);

 private:
  struct Node {
    bool touched = false;
    std::vector<const clang::Decl*> named;
  };

  const Node& node(const clang::Decl& declaration);

  const clang::SourceManager& sources_;
  std::set<clang::FileID> files_;
  std::vector<clang::SourceRange> touchedText_;
  llvm::DenseMap<const clang::Decl*, Node> nodes_;
};

}  // namespace smemlint::frontend
