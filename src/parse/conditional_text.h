#pragma once

#include <memory>

#include "smemlint/parse/tokens.h"

namespace clang {
class Preprocessor;
}  // namespace clang

namespace smemlint::parse {

/// One branch of an `#if` group.
struct Branch {
  clang::SourceLocation start;
  Tokens earlier;  ///< The negated conditions of the branches before it, each followed by `&&`.
  Tokens own;

  /// What must hold for this branch to be taken.
  [[nodiscard]] Tokens condition() const;
};

/// One token of code, or a directive that is no conditional.
struct TextItem {
  llvm::SmallVector<llvm::StringRef, 1> tokens;
  clang::SourceLocation where;
  std::shared_ptr<const std::vector<Branch>> branches;  ///< Those around it, from the outermost.

  [[nodiscard]] bool isCode() const { return tokens.front() != "#"; }
  /// The operand of a directive such as `#define`; empty for any other item.
  [[nodiscard]] llvm::StringRef operandOf(llvm::StringRef directive) const {
    return tokens.size() > 2 && tokens[1] == directive ? tokens[2] : "";
  }
};

/// All the text in a range, whether or not the preprocessor takes it. Each item knows the branches that start
/// there.
std::vector<TextItem> readAllBranches(clang::SourceRange range, const clang::Preprocessor& preprocessor);

}  // namespace smemlint::parse
