
#include "fixes.h"

namespace smemlint::rewrite {
namespace {

/// `target = target op operand`, however it was written.
struct ReadModifyWrite {
  const Stmt* whole;
  const Expr* target;
  StringRef operation;            ///< The atomic function's suffix, such as "Add".
  const Expr* operand = nullptr;  ///< Null stands for 1.
};

bool same(const Expr& a, const Expr& b, const ASTContext& ast) {
  llvm::FoldingSetNodeID first;
  llvm::FoldingSetNodeID second;
  a.IgnoreParenImpCasts()->Profile(first, ast, /*Canonical=*/true);
  b.IgnoreParenImpCasts()->Profile(second, ast, /*Canonical=*/true);
  return first == second;
}

/// Whether an expression may have side effects. Ignores threadIdx.x, which Clang models as a call.
bool hasEffects(const Expr& expression) {
  if (isa<PseudoObjectExpr>(expression)) return false;
  return targetOf(expression) != nullptr || isa<CallExpr, StmtExpr>(expression) ||
         llvm::any_of(expression.children(),
                      [](const Stmt* child) { return hasEffects(*cast<Expr>(child)); });
}

StringRef operationOf(BinaryOperatorKind kind) {
  switch (kind) {
    case BO_Add: return "Add";
    case BO_Sub: return "Sub";
    case BO_And: return "And";
    case BO_Or: return "Or";
    case BO_Xor: return "Xor";
    default: throw EditNotPossible{};
  }
}

/// Matches `if (value > target) target = value;` and its variants.
ReadModifyWrite readExtremum(const BinaryOperator& assignment, const KernelAstIndex& syntax) {
  const Stmt* above = syntax.user(assignment);
  if (const auto* block = dyn_cast_or_null<CompoundStmt>(above); block != nullptr && block->size() == 1)
    above = syntax.parent(*block);
  const auto& branch = expect<IfStmt>(above);
  const auto& test = expect<BinaryOperator>(branch.getCond()->IgnoreParenImpCasts());
  require(branch.getElse() == nullptr && branch.getInit() == nullptr && test.isRelationalOp() &&
          !hasEffects(*assignment.getRHS()));
  const bool targetFirst = same(*test.getLHS(), *assignment.getLHS(), syntax.ast);
  require((targetFirst || same(*test.getRHS(), *assignment.getLHS(), syntax.ast)) &&
          same(*(targetFirst ? test.getRHS() : test.getLHS()), *assignment.getRHS(), syntax.ast) &&
          syntax.ast.hasSameUnqualifiedType(test.getLHS()->getType(), assignment.getType()));
  const bool less = asUpperBound(&test) != nullptr;
  return {&branch, assignment.getLHS(), less == targetFirst ? "Max" : "Min", assignment.getRHS()};
}

ReadModifyWrite readAssignment(const BinaryOperator& assignment, const KernelAstIndex& syntax) {
  const Expr& target = *assignment.getLHS();
  if (assignment.isCompoundAssignmentOp())
    return {&assignment, &target,
            operationOf(BinaryOperator::getOpForCompoundAssignment(assignment.getOpcode())),
            assignment.getRHS()};
  require(!hasEffects(target));
  const auto other = [&](const Expr* a, const Expr* b, bool commutes) {
    if (same(*a, target, syntax.ast)) return b;
    require(commutes && same(*b, target, syntax.ast));
    return a;
  };
  const Expr* value = assignment.getRHS()->IgnoreParenImpCasts();
  if (const auto* binary = dyn_cast<BinaryOperator>(value);
      binary != nullptr &&
      (same(*binary->getLHS(), target, syntax.ast) || same(*binary->getRHS(), target, syntax.ast)))
    return {&assignment, &target, operationOf(binary->getOpcode()),
            other(binary->getLHS(), binary->getRHS(), binary->getOpcode() != BO_Sub)};
  if (const auto* call = dyn_cast<CallExpr>(value); call != nullptr && call->getNumArgs() == 2) {
    const auto& callee = expect<FunctionDecl>(call->getDirectCallee());
    const std::string name = callee.getNameAsString();
    require((name == "max" || name == "min") && !syntax.graph.functions().contains(calleeOf(*call)) &&
            syntax.ast.hasSameUnqualifiedType(call->getType(), target.getType()));
    return {&assignment, &target, name == "max" ? "Max" : "Min",
            other(call->getArg(0), call->getArg(1), true)};
  }
  return readExtremum(assignment, syntax);
}

ReadModifyWrite readUpdate(const Stmt& store, const KernelAstIndex& syntax) {
  const Stmt* node = &store;
  while (targetOf(*node) == nullptr) node = &expect<Expr>(syntax.parent(*node));
  const bool valueUnused = syntax.statementOf(*node).getSourceRange() == node->getSourceRange();
  // An atomic returns the old value, as only a postfix operator does.
  if (const auto* unary = dyn_cast<UnaryOperator>(node)) {
    require(valueUnused || unary->isPostfix());
    return {unary, unary->getSubExpr(), unary->isIncrementOp() ? "Add" : "Sub"};
  }
  require(valueUnused);
  return readAssignment(expect<BinaryOperator>(node), syntax);
}

bool isIdempotent(const ReadModifyWrite& update) {
  return llvm::is_contained({"Max", "Min", "And", "Or"}, update.operation);
}

std::string atomicCall(const ReadModifyWrite& update, const EditBuilder& writer) {
  const QualType type = update.target->getType();
  require(!type.isVolatileQualified() && !update.target->refersToBitField());
  const BuiltinType::Kind kind = expect<BuiltinType>(type.getCanonicalType().getTypePtr()).getKind();
  const bool word = kind == BuiltinType::Int || kind == BuiltinType::UInt;
  const bool real = kind == BuiltinType::Float || kind == BuiltinType::Double;
  const bool additive = update.operation == "Add" || update.operation == "Sub";
  require(word || kind == BuiltinType::ULongLong || (real && additive));
  // An atomic converts its operand first, so an integer target needs an integer operand.
  require(real || update.operand == nullptr || update.operand->getType()->isIntegralOrEnumerationType());

  const std::string address = "&" + writer.text(*update.target);
  const std::string operand = update.operand != nullptr ? writer.text(*update.operand) : "1";
  if (update.operation == "Sub" && !word)
    return fmt::format("atomicAdd({}, -static_cast<{}>({}))", address, writer.syntax.typeName(type), operand);
  return fmt::format("atomic{}({}, {})", update.operation.str(), address, operand);
}

}  // namespace

Fix makeAtomic(EditBuilder& writer, const repair::MakeAtomic& repair) {
  bool safe = repair.onlyShared;
  for (const Location& store : repair.stores) {
    const ReadModifyWrite update = readUpdate(writer.syntax.nodeAt(store), writer.syntax);
    writer.syntax.requireDeviceOnly(*update.whole);
    safe &=
        (repair.ownContribution || isIdempotent(update)) && isOnlyInThisKernel(writer.syntax, *update.whole);
    if (const auto* expression = dyn_cast<Expr>(update.whole)) {
      require(expression->getExprLoc().isFileID());
      writer.replaceTokens(expression->getSourceRange(), atomicCall(update, writer));
    } else {
      writer.replace(*update.whole, {atomicCall(update, writer) + ";"});
    }
  }
  return writer.finish("update it atomically", safe);
}

}  // namespace smemlint::rewrite
