#pragma once

#include <clang/AST/ExprCXX.h>

#include <llvm/ADT/MapVector.h>

#include "smemlint/lower/call_graph.h"

namespace smemlint::rewrite {

using lower::CallGraph;
using parse::isKernel;
using parse::isShared;
using parse::SourceMap;

/// Abandons a fix that cannot be written, or not without changing what the program means.
struct Unwritable {};

inline void require(bool condition) {
  if (!condition) throw Unwritable{};
}

template <typename Node, typename From>
const Node& expect(const From* node) {
  const auto* wanted = llvm::dyn_cast_or_null<Node>(node);
  if (wanted == nullptr) throw Unwritable{};
  return *wanted;
}

/// The nodes of one type in a tree, outer ones first.
template <typename Node>
void collect(const clang::Stmt* tree, std::vector<const Node*>& found) {
  if (tree == nullptr) return;
  if (const auto* node = llvm::dyn_cast<Node>(tree)) found.push_back(node);
  for (const clang::Stmt* child : tree->children()) collect(child, found);
}

template <typename Node>
std::vector<const Node*> nodesIn(const clang::Stmt* tree) {
  std::vector<const Node*> found;
  collect(tree, found);
  return found;
}

/// Null unless the expression is just the name of a variable.
const clang::VarDecl* variableNamed(const clang::Expr* expression);
bool mentions(const clang::Stmt* tree, const clang::Decl& declaration);
/// What an assignment, an increment or a decrement changes; null for any other node.
const clang::Expr* targetOf(const clang::Stmt& node);
/// Whether a thread that used to skip it can evaluate it: it has no effect, and cannot fault.
bool isSpeculable(const clang::Expr* expression, const clang::ASTContext& ast);
bool isLoop(const clang::Stmt& statement);
/// Without attributes such as `#pragma unroll`.
const clang::Stmt& bare(const clang::Stmt& statement);

/// The trees of a kernel, of what it calls and of what launches it, with the ways up and in.
class Syntax {
 public:
  Syntax(const clang::FunctionDecl& kernel, CallGraph& graph);

  /// The outermost node with this range, or else the innermost around it.
  [[nodiscard]] const clang::Stmt& nodeAt(const Location& where) const;
  [[nodiscard]] const clang::VarDecl& variableAt(const Location& name) const;
  /// Null for the body of a function.
  [[nodiscard]] const clang::Stmt* parent(const clang::Stmt& node) const;
  /// The next node up that is no parenthesis or implicit conversion.
  [[nodiscard]] const clang::Stmt* user(const clang::Stmt& node) const;
  [[nodiscard]] bool contains(const clang::Stmt& outer, const clang::Stmt& inner) const;
  /// The node itself, unless it is part of an expression or of the head of a statement.
  [[nodiscard]] const clang::Stmt& statementOf(const clang::Stmt& node) const;
  [[nodiscard]] const clang::FunctionDecl& functionOf(const clang::Stmt& node) const;
  /// Null at file scope.
  [[nodiscard]] const clang::DeclStmt* declarationOf(const clang::VarDecl& variable) const;
  /// What a `break` or a `continue` at this node would leave; null if nothing.
  [[nodiscard]] const clang::Stmt* loopAround(const clang::Stmt& node, bool orSwitch = false) const;

  /// Whether every use reads the value that it was declared with.
  [[nodiscard]] bool isNeverChanged(const clang::VarDecl& variable) const;
  [[nodiscard]] bool holdsBarrier(const clang::Stmt* tree) const;
  /// A block barrier that does nothing else.
  [[nodiscard]] bool isPlainBarrier(const clang::Stmt& statement) const;
  /// Device built-ins do not compile in a function that the host shares.
  void requireDeviceOnly(const clang::Stmt& node) const;
  /// As the source of a template names it, and without qualifiers.
  [[nodiscard]] std::string typeName(clang::QualType type) const;

  const clang::FunctionDecl& kernel;
  clang::ASTContext& ast;
  CallGraph& graph;
  llvm::SetVector<const clang::FunctionDecl*> deviceFunctions;  ///< The kernel and what it reaches.

 private:
  struct Node {
    const clang::Stmt* parent = nullptr;
    const clang::FunctionDecl* function = nullptr;
  };

  void index(const clang::Stmt* node, Node place);

  mutable SourceMap sources_;
  llvm::MapVector<const clang::Stmt*, Node> nodes_;
  llvm::MapVector<const clang::VarDecl*, const clang::DeclStmt*> variables_;
};

}  // namespace smemlint::rewrite
