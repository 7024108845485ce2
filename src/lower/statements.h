#pragma once

#include "part.h"

namespace smemlint::lower {

class StatementLowering : public LoweringPart {
 public:
  using LoweringPart::LoweringPart;

  void statement(const Stmt* source, bool inBraces = false);
  void compound(const CompoundStmt& block, llvm::function_ref<void(const Expr&)> last = nullptr);

 private:
  void substatement(const Stmt* source);
  Value test(const Expr& expression);
  void dispatch(const Stmt& source);
  void sequence(const CompoundStmt& block, std::size_t first, SourceLocation done,
                llvm::function_ref<void(const Expr&)> last);
  [[nodiscard]] bool opensCleanup(const Stmt* source) const;
  void anyLoop(const Stmt& source);
  void tryStatement(const CXXTryStmt& source);
  void branch(const IfStmt& source);
  void loop(const Stmt& source, const Stmt* declaration, const Expr* guard, llvm::function_ref<void()> body,
            const Expr* step);
  void switchOn(const SwitchStmt& source);
  void returnFrom(const ReturnStmt& source);
  void storeResult(const Expr& result, const ReturnStmt& source);
  void assembly(const GCCAsmStmt& source);
};

/// Runs destructors at the end of scopes and expressions, and on jumps out of them.
class CleanupLowering : public LoweringPart {
 public:
  using LoweringPart::LoweringPart;

  [[nodiscard]] bool needsDestruction(QualType type) const;
  void destroy(Value address, QualType type, SourceRange range);
  void destroy(const LiveObject& object, SourceRange range);
  void destroyParts(Value object, const CXXRecordDecl& record, SourceRange range);
  void destroyAtEndOfScope(const LiveObject& object);
  void inScope(SourceLocation end, llvm::function_ref<void()> body);
  [[nodiscard]] JumpTarget targetAfter(ir::Scope scope) const;
  void jump(const JumpTarget& target);
  void fullExpression(llvm::function_ref<void()> body);
  void noteTemporary(Value address, const Expr& source, bool extended);
};

/// Accounts for code that a compile error has taken away, or that has no lowering.
class ErrorRecovery : public LoweringPart {
 public:
  using LoweringPart::LoweringPart;

  Value lose(const Stmt& source);
  void loseErrors(SourceRange characters, std::size_t claimedBefore, bool vanished);

 private:
  void loseText(SourceRange characters, StringRef reason, bool statements, SourceLocation where = {});
  void salvageReads(const Expr& wrapped);
  void invalidate(StringRef variable);
};

}  // namespace smemlint::lower
