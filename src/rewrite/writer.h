#pragma once

#include <set>

#include "smemlint/model/repair.h"
#include "syntax.h"

namespace smemlint::rewrite {

/// Source lines, without the indentation of the place where they will stand.
using Lines = std::vector<std::string>;

/// Reads source text and gathers the edits of one fix, in the layout of the code around them. It throws
/// Unwritable at any place inside a macro or a system header.
class Writer {
 public:
  explicit Writer(const Syntax& syntax) : syntax(syntax), sources_(syntax.ast.getSourceManager()) {}

  /// Tokens as they are written. Unlike an edit, this may lie in the argument of a macro.
  [[nodiscard]] std::string text(clang::SourceRange tokens) const;
  [[nodiscard]] std::string text(const clang::Stmt& node) const { return text(node.getSourceRange()); }
  /// In parentheses if it binds less tightly than the operator that it is meant for.
  [[nodiscard]] std::string operand(const clang::Expr& expression, clang::BinaryOperatorKind of) const;
  /// With the comment that ends its last line. `substitutes` come in source order.
  [[nodiscard]] Lines lines(const clang::Stmt& statement,
                            const llvm::MapVector<const clang::Stmt*, std::string>& substitutes = {}) const;
  /// The comments and pragmas in a block between two statements; null stands for the brace.
  [[nodiscard]] Lines remarks(const clang::CompoundStmt& block, const clang::Stmt* previous,
                              const clang::Stmt* next) const;
  /// One level deeper, as the function of `near` does it.
  [[nodiscard]] Lines indented(Lines lines, const clang::Stmt& near) const;
  /// A name that hides nothing which the function uses.
  std::string freshName(const std::string& stem, const clang::FunctionDecl& function);

  /// These add braces where a statement stood alone as a body.
  void insertBefore(const clang::Stmt& statement, const Lines& lines);
  void insertAfter(const clang::Stmt& statement, const Lines& lines);
  void replace(const clang::Stmt& statement, const Lines& lines);

  /// Replaces what stands between the braces.
  void replaceContents(const clang::CompoundStmt& block, const Lines& lines);

  void replaceTokens(clang::SourceRange tokens, const std::string& text);
  void insertAtToken(clang::SourceLocation token, const std::string& text);
  void insertAfterToken(clang::SourceLocation token, const std::string& text);
  void removeDeclaration(const clang::VarDecl& variable);

  Fix finish(std::string description, bool safe);

  const Syntax& syntax;

 private:
  struct Span {
    clang::FileID file;
    llvm::StringRef buffer;
    std::size_t begin = 0;
    std::size_t end = 0;

    [[nodiscard]] llvm::StringRef text() const { return buffer.slice(begin, end); }
    [[nodiscard]] std::size_t lineStart() const { return buffer.find_last_of("\r\n", begin) + 1; }
    [[nodiscard]] llvm::StringRef head() const { return buffer.slice(lineStart(), begin); }
    [[nodiscard]] llvm::StringRef tail() const {
      return buffer.slice(end, buffer.find_first_of("\r\n", end));
    }
    [[nodiscard]] llvm::StringRef indent() const {
      return head().take_front(head().find_first_not_of(" \t"));
    }
    [[nodiscard]] bool startsLine() const { return head() == indent(); }
    [[nodiscard]] bool endsLine() const { return tail().trim().empty() || tail().ltrim().starts_with("//"); }
    [[nodiscard]] Span with(std::size_t from, std::size_t to) const { return {file, buffer, from, to}; }
    [[nodiscard]] Span withComment() const { return endsLine() ? with(begin, end + tail().size()) : *this; }
    [[nodiscard]] Span withSemicolon() const;
  };

  struct Change {
    Lines before;
    std::optional<Lines> instead;
    Lines after;
  };

  [[nodiscard]] Span startOf(clang::SourceLocation token) const;
  [[nodiscard]] Span spanOf(clang::SourceRange tokens) const;
  [[nodiscard]] Span spanOf(const clang::Stmt& statement) const;
  Change& changeOf(const clang::Stmt& statement);
  void edit(const Span& span, std::string text);
  void erase(const Span& span);
  void writeBefore(const clang::Stmt& statement, const Lines& lines);
  void writeInBlock(const clang::Stmt& statement, const Change& change);
  void writeWithBraces(const clang::Stmt& statement, const Change& change);

  const clang::SourceManager& sources_;
  llvm::MapVector<const clang::Stmt*, Change> changes_;
  std::vector<Edit> edits_;
  std::set<std::string> names_;
};

}  // namespace smemlint::rewrite
