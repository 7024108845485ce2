#include "syntax.h"

#include <clang/AST/ASTLambda.h>

namespace smemlint::rewrite {

const VarDecl* variableNamed(const Expr* expression) {
  const auto* name = expression != nullptr ? dyn_cast<DeclRefExpr>(expression->IgnoreParenCasts()) : nullptr;
  return name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
}

const FunctionDecl* calleeOf(const CallExpr& call) {
  const FunctionDecl* callee = call.getDirectCallee();
  return callee != nullptr ? CallGraph::definitionOf(callee) : nullptr;
}

bool mentions(const Stmt* tree, const Decl& declaration) {
  return llvm::any_of(nodesIn<DeclRefExpr>(tree),
                      [&](const DeclRefExpr* name) { return name->getDecl() == &declaration; });
}

const Expr* targetOf(const Stmt& node) {
  if (const auto* binary = dyn_cast<BinaryOperator>(&node); binary != nullptr && binary->isAssignmentOp())
    return binary->getLHS();
  if (const auto* unary = dyn_cast<UnaryOperator>(&node); unary != nullptr && unary->isIncrementDecrementOp())
    return unary->getSubExpr();
  if (const auto* call = dyn_cast<CXXOperatorCallExpr>(&node); call != nullptr && call->isAssignmentOp())
    return call->getArg(0);
  return nullptr;
}

bool isSpeculable(const Expr* expression, const ASTContext& ast) {
  // Clang models threadIdx.x and the like as property calls, which are safe.
  if (expression == nullptr || isa<PseudoObjectExpr, UnaryExprOrTypeTraitExpr>(expression) ||
      expression->isEvaluatable(ast))
    return true;
  if (targetOf(*expression) != nullptr) return false;
  if (const auto* name = dyn_cast<DeclRefExpr>(expression)) {
    const auto* variable = dyn_cast<VarDecl>(name->getDecl());
    return variable == nullptr || !isShared(*variable) || variable->getType()->isArrayType();
  }
  if (const auto* unary = dyn_cast<UnaryOperator>(expression);
      unary != nullptr && unary->getOpcode() == UO_Deref)
    return false;
  if (const auto* member = dyn_cast<MemberExpr>(expression))
    return !member->isArrow() && isSpeculable(member->getBase(), ast);
  return isa<ParenExpr, CastExpr, UnaryOperator, BinaryOperator, ConditionalOperator>(expression) &&
         llvm::all_of(expression->children(),
                      [&](const Stmt* child) { return isSpeculable(cast<Expr>(child), ast); });
}

const BinaryOperator* asUpperBound(const Expr* condition) {
  const auto* test =
      condition != nullptr ? dyn_cast<BinaryOperator>(condition->IgnoreParenImpCasts()) : nullptr;
  return test != nullptr && (test->getOpcode() == BO_LT || test->getOpcode() == BO_LE) ? test : nullptr;
}

bool isLoop(const Stmt& statement) { return isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(statement); }

const Stmt& bare(const Stmt& statement) {
  const auto* attributed = dyn_cast<AttributedStmt>(&statement);
  return attributed != nullptr ? bare(*attributed->getSubStmt()) : statement;
}

KernelAstIndex::KernelAstIndex(const FunctionDecl& kernel, CallGraph& graph)
    : kernel(kernel), ast(kernel.getASTContext()), graph(graph), sources_(ast) {
  deviceFunctions.insert(&kernel);
  for (std::size_t next = 0; next < deviceFunctions.size(); ++next) {
    for (const FunctionDecl* callee : graph.callees(deviceFunctions[next])) {
      if (graph.functions().contains(callee)) deviceFunctions.insert(callee);
    }
  }
  for (const FunctionDecl* function : deviceFunctions) index(function->getBody(), {.function = function});
  for (const FunctionDecl* function : graph.callers(&kernel))
    index(function->getBody(), {.function = function});
}

void KernelAstIndex::index(const Stmt* node, Node place) {
  if (node == nullptr || !nodes_.try_emplace(node, place).second) return;
  if (const auto* declarations = dyn_cast<DeclStmt>(node)) {
    for (const Decl* declaration : declarations->decls()) {
      if (const auto* variable = dyn_cast<VarDecl>(declaration)) variables_[variable] = declarations;
    }
  } else if (const auto* name = dyn_cast<DeclRefExpr>(node);
             name != nullptr && isa<VarDecl>(name->getDecl())) {
    variables_.try_emplace(cast<VarDecl>(name->getDecl()), nullptr);
  }
  // Lambdas are indexed as separate functions.
  if (isa<LambdaExpr>(node)) return;
  for (const Stmt* child : node->children()) index(child, {node, place.function});
}

const Stmt& KernelAstIndex::nodeAt(const Location& where) const {
  const Stmt* around = nullptr;
  for (const auto& [node, place] : nodes_) {
    const Location range = sources_.locate(node->getSourceRange());
    if (range == where) return *node;
    if (range.file == where.file &&
        std::pair(range.line, range.column) <= std::pair(where.line, where.column) &&
        std::pair(where.endLine, where.endColumn) <= std::pair(range.endLine, range.endColumn))
      around = node;
  }
  return expect<Stmt>(around);
}

const VarDecl& KernelAstIndex::variableAt(const Location& name) const {
  for (const auto& [variable, declaration] : variables_) {
    if (sources_.locate(variable->getLocation()) == name) return *variable;
  }
  throw EditNotPossible{};
}

const Stmt* KernelAstIndex::parent(const Stmt& node) const { return nodes_.lookup(&node).parent; }

const Stmt* KernelAstIndex::user(const Stmt& node) const {
  const Stmt* above = parent(node);
  return isa_and_nonnull<ParenExpr, ImplicitCastExpr, FullExpr>(above) ? user(*above) : above;
}

bool KernelAstIndex::contains(const Stmt& outer, const Stmt& inner) const {
  return &outer == &inner || (parent(inner) != nullptr && contains(outer, *parent(inner)));
}

const Stmt& KernelAstIndex::statementOf(const Stmt& node) const {
  const Stmt* above = parent(node);
  if (above == nullptr || isa<CompoundStmt, AttributedStmt, LabelStmt>(above)) return node;
  bool isBody = false;
  if (const auto* branch = dyn_cast<IfStmt>(above))
    isBody = branch->getThen() == &node || branch->getElse() == &node;
  else if (const auto* repeated = dyn_cast<DoStmt>(above))
    isBody = repeated->getBody() == &node;
  else if (isLoop(*above) || isa<SwitchStmt, SwitchCase>(above))
    isBody = llvm::to_vector(above->children()).back() == &node;
  return isBody ? node : statementOf(*above);
}

const FunctionDecl& KernelAstIndex::functionOf(const Stmt& node) const {
  return expect<FunctionDecl>(nodes_.lookup(&node).function);
}

const DeclStmt* KernelAstIndex::declarationOf(const VarDecl& variable) const {
  return variables_.lookup(&variable);
}

const Stmt* KernelAstIndex::loopAround(const Stmt& node, bool orSwitch) const {
  const Stmt* above = parent(node);
  if (above == nullptr || isLoop(*above) || (orSwitch && isa<SwitchStmt>(above))) return above;
  return loopAround(*above, orSwitch);
}

bool KernelAstIndex::isNeverChanged(const VarDecl& variable) const {
  return variable.getType().isConstQualified() || llvm::all_of(nodes_, [&](const auto& entry) {
           const auto* name = dyn_cast<DeclRefExpr>(entry.first);
           if (name == nullptr || name->getDecl() != &variable) return true;
           const Stmt* above = entry.second.parent;
           while (isa_and_nonnull<ParenExpr, ConditionalOperator>(above)) above = parent(*above);
           return isa_and_nonnull<ImplicitCastExpr>(above);
         });
}

bool KernelAstIndex::holdsBarrier(const Stmt* tree) const {
  return llvm::any_of(nodesIn<CallExpr>(tree), [&](const CallExpr* call) {
    const FunctionDecl* callee = calleeOf(*call);
    return callee != nullptr && (graph.traits(callee) & CallGraph::kBarrier) != 0;
  });
}

bool KernelAstIndex::isPlainBarrier(const Stmt& statement) const {
  const auto* expression = dyn_cast<Expr>(&statement);
  const auto* call = expression != nullptr ? dyn_cast<CallExpr>(expression->IgnoreImplicit()) : nullptr;
  if (call == nullptr || call->getDirectCallee() == nullptr || !holdsBarrier(call)) return false;
  const std::string name = parse::plainQualifiedName(*call->getDirectCallee());
  return name == "__syncthreads" || (name.starts_with("cooperative_groups::") && name.ends_with("::sync"));
}

void KernelAstIndex::requireDeviceOnly(const Stmt& node) const {
  const FunctionDecl* function = &functionOf(node);
  // A lambda with no execution space inherits that of the enclosing function.
  while (function->hasAttr<CUDAHostAttr>()) {
    require(function->getAttr<CUDAHostAttr>()->isImplicit() && isLambdaCallOperator(function));
    function = &expect<FunctionDecl>(function->getParentFunctionOrMethod());
  }
  require(!parse::runsOnHost(*function));
}

std::string KernelAstIndex::typeName(QualType type) const {
  if (type->getAs<TypedefType>() == nullptr) {
    if (const auto* argument = type->getAs<SubstTemplateTypeParmType>())
      return argument->getReplacedParameter()->getNameAsString();
  }
  if (type->isPointerType() && type->getAs<TypedefType>() == nullptr) {
    const QualType pointee = type->getPointeeType();
    const std::string qualifiers = pointee.getQualifiers().getAsString();
    return fmt::format("{}{}{}*", qualifiers, qualifiers.empty() ? "" : " ", typeName(pointee));
  }
  return type.getUnqualifiedType().getAsString(ast.getPrintingPolicy());
}

}  // namespace smemlint::rewrite
