#pragma once

#include <clang/AST/ASTContext.h>

#include "smemlint/ir/location.h"
#include "smemlint/model/parse_options.h"

namespace smemlint::parse {

std::string absolutePath(const clang::SourceManager& sources, clang::FileEntryRef file);

/// Turns Clang's locations into places that a user can open. Text from a macro's body lies at the macro's
/// use.
class SourceMap {
 public:
  explicit SourceMap(const clang::ASTContext& context, llvm::ArrayRef<TextOrigin> origins = {})
      : sources_(context.getSourceManager()), language_(context.getLangOpts()), origins_(origins) {}

  Location locate(clang::SourceRange tokens);
  [[nodiscard]] bool isSystem(clang::SourceLocation location) const;
  /// Grows in the order in which the text is read.
  [[nodiscard]] std::uint64_t position(clang::SourceLocation location) const;
  /// The range of characters in a file; both ends lie in the same one.
  [[nodiscard]] clang::SourceRange characters(clang::SourceRange tokens) const;
  [[nodiscard]] llvm::StringRef text(clang::SourceRange characters) const;
  /// The blanks at the start of the line.
  [[nodiscard]] llvm::StringRef indent(clang::SourceLocation location) const;

 private:
  [[nodiscard]] std::pair<unsigned, unsigned> lineAndColumn(clang::FileID file, unsigned offset) const;

  const clang::SourceManager& sources_;
  const clang::LangOptions& language_;
  llvm::ArrayRef<TextOrigin> origins_;  ///< Of the main file.
  llvm::DenseMap<clang::FileID, std::string> paths_;
};

/// With template arguments, as in `reduce<float, 256>`.
std::string displayName(const clang::NamedDecl& declaration);
/// With namespaces and classes but no inline or versioned namespaces or template arguments, as in
/// `cub::BlockScan::InclusiveSum`.
std::string plainQualifiedName(const clang::NamedDecl& declaration);

}  // namespace smemlint::parse
