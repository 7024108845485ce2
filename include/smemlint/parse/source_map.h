#pragma once

#include <clang/AST/ASTContext.h>

#include "smemlint/ir/location.h"
#include "smemlint/model/parse_options.h"

namespace smemlint::parse {

std::string absolutePath(const clang::SourceManager& sources, clang::FileEntryRef file);

/// Converts Clang locations to file, line and column. Text in a macro body maps to the macro's use.
class SourceMap {
 public:
  explicit SourceMap(const clang::ASTContext& context, llvm::ArrayRef<TextOrigin> origins = {})
      : sources_(context.getSourceManager()), language_(context.getLangOpts()), origins_(origins) {}

  Location locate(clang::SourceRange tokens);
  [[nodiscard]] bool isSystem(clang::SourceLocation location) const;
  /// A sort key for translation-unit order.
  [[nodiscard]] std::uint64_t position(clang::SourceLocation location) const;
  /// Converts a token range to a character range within one file.
  [[nodiscard]] clang::SourceRange characters(clang::SourceRange tokens) const;
  [[nodiscard]] llvm::StringRef text(clang::SourceRange characters) const;
  [[nodiscard]] llvm::StringRef indent(clang::SourceLocation location) const;

 private:
  [[nodiscard]] std::pair<unsigned, unsigned> lineAndColumn(clang::FileID file, unsigned offset) const;

  const clang::SourceManager& sources_;
  const clang::LangOptions& language_;
  llvm::ArrayRef<TextOrigin> origins_;  ///< Maps main-file offsets to original positions.
  llvm::DenseMap<clang::FileID, std::string> paths_;
};

/// The name with template arguments, as in `reduce<float, 256>`.
std::string displayName(const clang::NamedDecl& declaration);
/// The qualified name without inline namespaces or template arguments, as in `cub::BlockScan::Sum`.
std::string plainQualifiedName(const clang::NamedDecl& declaration);

}  // namespace smemlint::parse
