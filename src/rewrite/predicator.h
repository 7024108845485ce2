#pragma once

#include "writer.h"

namespace smemlint::rewrite {

/// `left op right`, taken apart so that a barrier can go between the load and the store.
struct Assignment {
  Assignment(const EditBuilder& writer, const Stmt& statement);

  std::string store;  ///< The left side and the operator.
  std::string value;
  const Expr* target;
  const Expr* source;
};

/// Rewrites code that only some threads run, so that all of them pass its barriers: conditions become flags,
/// and the flags guard the work between the barriers.
class Predicator {
 public:
  using Side = repair::InsertBarrier::Point::Side;

  explicit Predicator(EditBuilder& writer) : writer_(writer), syntax_(writer.syntax) {}

  void addBarrier(const Stmt& statement, Side side, const std::string& call);
  void replaceJump(const Stmt& jump, const std::string& assignment) { jumps_[&jump] = assignment; }

  Lines rewriteBranch(const IfStmt& source);
  /// Puts the code between barriers under `if (flag)`. If `startsTrue`, only from the first jump, which
  /// clears it.
  Lines rewriteBody(const Stmt& body, const std::string& flag, bool startsTrue);

 private:
  /// Lines to emit under `if (guard)`, or unconditionally if `guard` is empty.
  struct GuardedLines {
    std::string guard;
    Lines lines;
    bool barrier = false;
    bool changesGuard = false;
    bool floats = false;  ///< Declarations that may move above the preceding guarded lines.
  };
  using Pieces = std::vector<GuardedLines>;

  [[nodiscard]] bool holdsBarrier(const Stmt* tree) const;
  [[nodiscard]] bool holdsJump(const Stmt& tree) const;
  [[nodiscard]] bool isAdded(const Stmt& at, Side side) const { return added_.contains({&at, side}); }
  [[nodiscard]] bool outlivesGuard(const DeclStmt& declaration) const;

  Pieces sequence(const Stmt& body, std::string guard, const std::string& guardAfterJump);
  Pieces statement(const Stmt& source, const std::string& guard);
  Pieces declaration(const DeclStmt& source, const std::string& guard);
  Pieces split(const Stmt& source, const std::string& guard);
  Pieces branch(const IfStmt& source, const std::string& guard);
  Pieces loop(const ForStmt& source, const std::string& guard);
  [[nodiscard]] Lines render(const Pieces& pieces, const Stmt& near) const;

  EditBuilder& writer_;
  const KernelAstIndex& syntax_;
  std::set<std::pair<const Stmt*, Side>> added_;
  std::string addedCall_;
  llvm::MapVector<const Stmt*, std::string> jumps_;
};

/// Whether the increment changes only variables that the loop declares, and can run in any thread.
bool stepsOwnVariables(const ForStmt& loop, const KernelAstIndex& syntax);

}  // namespace smemlint::rewrite
