#pragma once

#include <clang/AST/ExprCXX.h>

#include "smemlint/lower/call_graph.h"

namespace smemlint::rewrite {

using namespace clang;
using lower::CallGraph;
using parse::isKernel;
using parse::isShared;
using parse::SourceMap;

/// Thrown to abandon a fix that cannot be written, or would change the program's meaning.
struct EditNotPossible {};

inline void require(bool condition) {
  if (!condition) throw EditNotPossible{};
}

template <typename Node, typename From>
const Node& expect(const From* node) {
  const auto* wanted = dyn_cast_or_null<Node>(node);
  if (wanted == nullptr) throw EditNotPossible{};
  return *wanted;
}

template <typename Node>
void collect(const Stmt* tree, std::vector<const Node*>& found) {
  if (tree == nullptr) return;
  if (const auto* node = dyn_cast<Node>(tree)) found.push_back(node);
  for (const Stmt* child : tree->children()) collect(child, found);
}

template <typename Node>
std::vector<const Node*> nodesIn(const Stmt* tree) {
  std::vector<const Node*> found;
  collect(tree, found);
  return found;
}

/// Null unless the expression is just the name of a variable.
const VarDecl* variableNamed(const Expr* expression);
/// The definition of the direct callee, or null.
const FunctionDecl* calleeOf(const CallExpr& call);
bool mentions(const Stmt* tree, const Decl& declaration);
/// What an assignment, an increment or a decrement changes; null for any other node.
const Expr* targetOf(const Stmt& node);
/// Whether any thread may evaluate the expression: it has no side effect and cannot fault.
bool isSpeculable(const Expr* expression, const ASTContext& ast);
/// The condition if it is `a < b` or `a <= b`, or else null.
const BinaryOperator* asUpperBound(const Expr* condition);
bool isLoop(const Stmt& statement);
/// Strips attributes such as `#pragma unroll`.
const Stmt& bare(const Stmt& statement);

/// The ASTs of a kernel, its callees and its launchers, with parent links and lookup by location.
class KernelAstIndex {
 public:
  KernelAstIndex(const FunctionDecl& kernel, CallGraph& graph);

  /// The outermost node with exactly this range, or else the innermost that contains it.
  [[nodiscard]] const Stmt& nodeAt(const Location& where) const;
  [[nodiscard]] const VarDecl& variableAt(const Location& name) const;
  /// Null for the body of a function.
  [[nodiscard]] const Stmt* parent(const Stmt& node) const;
  /// The nearest ancestor that is not a parenthesis or an implicit conversion.
  [[nodiscard]] const Stmt* user(const Stmt& node) const;
  [[nodiscard]] bool contains(const Stmt& outer, const Stmt& inner) const;
  /// The innermost full statement that contains the node.
  [[nodiscard]] const Stmt& statementOf(const Stmt& node) const;
  [[nodiscard]] const FunctionDecl& functionOf(const Stmt& node) const;
  /// Null at file scope.
  [[nodiscard]] const DeclStmt* declarationOf(const VarDecl& variable) const;
  [[nodiscard]] const Stmt* loopAround(const Stmt& node, bool orSwitch = false) const;

  /// Whether the variable always keeps its initial value.
  [[nodiscard]] bool isNeverChanged(const VarDecl& variable) const;
  [[nodiscard]] bool holdsBarrier(const Stmt* tree) const;
  /// Whether the statement is only a call of a block barrier.
  [[nodiscard]] bool isPlainBarrier(const Stmt& statement) const;
  /// Throws EditNotPossible if the host also compiles the node's function.
  void requireDeviceOnly(const Stmt& node) const;
  /// An unqualified type's name, using template parameters rather than their arguments.
  [[nodiscard]] std::string typeName(QualType type) const;

  const FunctionDecl& kernel;
  ASTContext& ast;
  CallGraph& graph;
  llvm::SetVector<const FunctionDecl*> deviceFunctions;  ///< The kernel and its transitive callees.

 private:
  struct Node {
    const Stmt* parent = nullptr;
    const FunctionDecl* function = nullptr;
  };

  void index(const Stmt* node, Node place);

  mutable SourceMap sources_;
  llvm::MapVector<const Stmt*, Node> nodes_;
  llvm::MapVector<const VarDecl*, const DeclStmt*> variables_;
};

}  // namespace smemlint::rewrite
