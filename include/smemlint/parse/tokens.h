#pragma once

#include <clang/AST/ASTContext.h>

#include <vector>

/// Raw lexing, for the parts of a file that have no AST.
namespace smemlint::parse {

using Tokens = std::vector<llvm::StringRef>;

using TokenVisitor = llvm::function_ref<bool(llvm::StringRef, clang::SourceLocation)>;

/// Calls `visit` with the text of each token from `start` on, until it returns false.
void forEachToken(const clang::SourceManager& sources, const clang::LangOptions& language,
                  clang::SourceLocation start, TokenVisitor visit);
inline void forEachToken(const clang::ASTContext& ast, clang::SourceLocation start, TokenVisitor visit) {
  forEachToken(ast.getSourceManager(), ast.getLangOpts(), start, visit);
}
Tokens tokensOf(const clang::ASTContext& ast, clang::SourceRange characters);

/// Lexes up to and including the first `last` token, or to the end. `source` must end in a NUL.
Tokens tokensOf(llvm::StringRef source, llvm::StringRef last = {});

bool isName(llvm::StringRef token);
/// 1 for `(` and `{`, -1 for `)` and `}`, otherwise 0.
int nesting(llvm::StringRef token);

/// Whether `range` contains `where`. Clang's offsets are unique across files, so comparing them suffices.
inline bool liesIn(clang::SourceRange range, clang::SourceLocation where) {
  return range.getBegin() <= where && where <= range.getEnd();
}

inline bool overlap(clang::SourceRange one, clang::SourceRange other) {
  return one.getBegin() <= other.getEnd() && other.getBegin() <= one.getEnd();
}

inline bool liesInAny(llvm::ArrayRef<clang::SourceRange> ranges, clang::SourceLocation where) {
  return llvm::any_of(ranges, [&](clang::SourceRange range) { return liesIn(range, where); });
}

}  // namespace smemlint::parse
