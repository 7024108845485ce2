#pragma once

#include "writer.h"

namespace smemlint::rewrite {

/// `left op right`, taken apart so that a barrier can go between the load and the store.
struct Assignment {
  Assignment(const Writer& writer, const clang::Stmt& statement);

  std::string store;  ///< Up to and with the operator.
  std::string value;
  const clang::Expr* target;
  const clang::Expr* source;
};

/// Rewrites code that only some threads run, so that all of them pass its barriers: conditions become flags,
/// and the flags guard the work between the barriers.
class Predicator {
 public:
  using Side = repair::Synchronize::Point::Side;

  explicit Predicator(Writer& writer) : writer_(writer), syntax_(writer.syntax) {}

  /// Asks for a barrier that is not there yet.
  void addBarrier(const clang::Stmt& statement, Side side, const std::string& call);
  /// Has a jump clear flags instead, as `assignment` does.
  void replaceJump(const clang::Stmt& jump, const std::string& assignment) { jumps_[&jump] = assignment; }

  Lines rewriteBranch(const clang::IfStmt& source);
  /// `flag` must be declared already. If it is known to be true at first, the code before the first jump
  /// needs no guard.
  Lines rewriteBody(const clang::Stmt& body, const std::string& flag, bool startsTrue);

 private:
  /// Lines that run under a guard, or in all threads if the guard is empty.
  struct Piece {
    std::string guard;
    Lines lines;
    bool barrier = false;
    bool changesGuard = false;
    bool floats = false;  ///< Bare declarations, which may go ahead of the guarded lines before them.
  };
  using Pieces = std::vector<Piece>;

  [[nodiscard]] bool holdsBarrier(const clang::Stmt* tree) const;
  [[nodiscard]] bool holdsJump(const clang::Stmt& tree) const;
  [[nodiscard]] bool isAdded(const clang::Stmt& statement, Side side) const;
  [[nodiscard]] bool outlivesGuard(const clang::DeclStmt& declaration) const;

  Pieces sequence(const clang::Stmt& body, std::string guard, const std::string& guardAfterJump);
  Pieces statement(const clang::Stmt& source, const std::string& guard);
  Pieces declaration(const clang::DeclStmt& source, const std::string& guard);
  Pieces split(const clang::Stmt& source, const std::string& guard);
  Pieces branch(const clang::IfStmt& source, const std::string& guard);
  Pieces loop(const clang::ForStmt& source, const std::string& guard);
  [[nodiscard]] Lines render(const Pieces& pieces, const clang::Stmt& near) const;

  Writer& writer_;
  const Syntax& syntax_;
  std::set<std::pair<const clang::Stmt*, Side>> added_;
  std::string addedCall_;
  llvm::MapVector<const clang::Stmt*, std::string> jumps_;
};

/// Whether the increment changes only variables that the loop declares, and can run in any thread.
bool stepsOwnVariables(const clang::ForStmt& loop, const Syntax& syntax);

}  // namespace smemlint::rewrite
