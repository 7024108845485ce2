#pragma once

#include "part.h"

namespace smemlint::lower {

/// Lowers statements to nested scopes.
class Statements : public Part {
 public:
  using Part::Part;

  void statement(const clang::Stmt* source, bool inBraces = false);
  void compound(const clang::CompoundStmt& block,
                llvm::function_ref<void(const clang::Expr&)> last = nullptr);

 private:
  void substatement(const clang::Stmt* source);
  ir::Value test(const clang::Expr& expression);
  void dispatch(const clang::Stmt& source);
  void sequence(const clang::CompoundStmt& block, std::size_t first, clang::SourceLocation done,
                llvm::function_ref<void(const clang::Expr&)> last);
  [[nodiscard]] bool opensCleanup(const clang::Stmt* source) const;
  void anyLoop(const clang::Stmt& source);
  void attempt(const clang::CXXTryStmt& source);
  void branch(const clang::IfStmt& source);
  void loop(const clang::Stmt& source, const clang::Stmt* declaration, const clang::Expr* guard,
            llvm::function_ref<void()> body, const clang::Expr* step);
  void switchOn(const clang::SwitchStmt& source);
  void returnFrom(const clang::ReturnStmt& source);
  void yield(const clang::Expr& result, const clang::ReturnStmt& source);
  void assembly(const clang::GCCAsmStmt& source);
};

/// Runs destructors at the end of scopes and expressions, and on jumps out of them.
class Cleanups : public Part {
 public:
  using Part::Part;

  [[nodiscard]] bool needsDestruction(clang::QualType type) const;
  void destroy(ir::Value address, clang::QualType type, clang::SourceRange range);
  void destroy(const Object& object, clang::SourceRange range);
  void destroyParts(ir::Value object, const clang::CXXRecordDecl& record, clang::SourceRange range);
  void destroyAtEndOfScope(const Object& object);
  void inScope(clang::SourceLocation end, llvm::function_ref<void()> body);
  [[nodiscard]] Target targetAfter(ir::Scope scope) const;
  void jump(const Target& target);
  void fullExpression(llvm::function_ref<void()> body);
  void noteTemporary(ir::Value address, const clang::Expr& source, bool extended);
};

/// Accounts for code that a compile error has taken away, or that has no lowering.
class ErrorRecovery : public Part {
 public:
  using Part::Part;

  /// Accounts for code that a compile error has taken away, or that lowering does not know.
  ir::Value lose(const clang::Stmt& source);
  void loseErrors(clang::SourceRange characters, std::size_t claimedBefore, bool vanished);

 private:
  void loseText(clang::SourceRange characters, llvm::StringRef reason, bool statements,
                clang::SourceLocation where = {});
  void salvageReads(const clang::Expr& wrapped);
  void doubt(llvm::StringRef variable);
};

}  // namespace smemlint::lower
