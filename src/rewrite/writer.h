#pragma once

#include <set>

#include "smemlint/model/repair.h"
#include "syntax.h"

namespace smemlint::rewrite {

/// Source lines, without the indentation of their destination.
using Lines = std::vector<std::string>;

/// Reads source text and collects one fix's edits, matching the surrounding layout. Throws EditNotPossible
/// for an edit inside a macro or a system header.
class EditBuilder {
 public:
  explicit EditBuilder(const KernelAstIndex& syntax)
      : syntax(syntax), sources_(syntax.ast.getSourceManager()) {}

  /// The source text of tokens, which may lie in a macro argument.
  [[nodiscard]] std::string text(SourceRange tokens) const;
  [[nodiscard]] std::string text(const Stmt& node) const { return text(node.getSourceRange()); }
  /// An expression's text, parenthesised if it binds less tightly than the operator `of`.
  [[nodiscard]] std::string operand(const Expr& expression, BinaryOperatorKind of) const;
  /// A statement's lines, with its trailing comment. `substitutes` must be in source order.
  [[nodiscard]] Lines lines(const Stmt& statement,
                            const llvm::MapVector<const Stmt*, std::string>& substitutes = {}) const;
  /// The comments and pragmas in a block between two statements; null stands for the brace.
  [[nodiscard]] Lines comments(const CompoundStmt& block, const Stmt* previous, const Stmt* next) const;
  /// Indents lines by one level, in the style of the function around `near`.
  [[nodiscard]] Lines indented(Lines lines, const Stmt& near) const;
  /// A new name that shadows nothing that the function uses.
  std::string freshName(const std::string& stem, const FunctionDecl& function);

  /// These three add braces if the statement is the unbraced body of a branch or loop.
  void insertBefore(const Stmt& statement, const Lines& lines);
  void insertAfter(const Stmt& statement, const Lines& lines);
  void replace(const Stmt& statement, const Lines& lines);

  void replaceBody(const Stmt& body, const Lines& lines);
  void replaceTokens(SourceRange tokens, const std::string& text);
  void insertAtToken(SourceLocation token, const std::string& text);
  void removeDeclaration(const VarDecl& variable);

  Fix finish(std::string description, bool safe = false);

  const KernelAstIndex& syntax;

 private:
  struct Span {
    FileID file;
    StringRef buffer;
    std::size_t begin = 0;
    std::size_t end = 0;

    [[nodiscard]] StringRef text() const { return buffer.slice(begin, end); }
    [[nodiscard]] std::size_t lineStart() const { return buffer.find_last_of("\r\n", begin) + 1; }
    [[nodiscard]] StringRef head() const { return buffer.slice(lineStart(), begin); }
    [[nodiscard]] StringRef tail() const { return buffer.slice(end, buffer.find_first_of("\r\n", end)); }
    [[nodiscard]] StringRef indent() const { return head().take_front(head().find_first_not_of(" \t")); }
    [[nodiscard]] bool startsLine() const { return head() == indent(); }
    [[nodiscard]] bool endsLine() const { return tail().trim().empty() || tail().ltrim().starts_with("//"); }
    [[nodiscard]] Span with(std::size_t from, std::size_t to) const { return {file, buffer, from, to}; }
    [[nodiscard]] Span withComment() const { return endsLine() ? with(begin, end + tail().size()) : *this; }
    [[nodiscard]] Span withSemicolon() const;
  };

  struct StatementEdit {
    Lines before;
    std::optional<Lines> instead;
    Lines after;
  };

  [[nodiscard]] Span startOf(SourceLocation token) const;
  [[nodiscard]] Span spanOf(SourceRange tokens) const;
  [[nodiscard]] Span spanOf(const Stmt& statement) const;
  [[nodiscard]] Lines braced(const Lines& body, const Stmt& near) const;
  StatementEdit& changeOf(const Stmt& statement);
  void edit(const Span& span, std::string text);
  void erase(const Span& span);
  void writeBefore(const Stmt& statement, const Lines& lines);
  void writeInBlock(const Stmt& statement, const StatementEdit& change);
  void writeWithBraces(const Stmt& statement, const StatementEdit& change);

  const SourceManager& sources_;
  llvm::MapVector<const Stmt*, StatementEdit> changes_;
  std::vector<Edit> edits_;
  std::set<std::string> names_;
};

}  // namespace smemlint::rewrite
