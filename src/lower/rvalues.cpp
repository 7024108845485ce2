#include <llvm/Support/AtomicOrdering.h>
#include "lowering.h"
#include "smemlint/ir/evaluate.h"
#include "smemlint/parse/compiler.h"

namespace smemlint::lower {

namespace {

/// _Float16 and __bf16 are carried as their bits.
bool isSmallFloat(const TypeLowering& types, QualType type) {
  return type->isRealFloatingType() && types.size(type) < 4;
}

/// True for threadIdx.x and the like, which Clang declares as properties.
bool isBuiltinVariable(const PseudoObjectExpr& property) {
  const auto* getter = dyn_cast_or_null<CallExpr>(property.getResultExpr());
  const FunctionDecl* callee = getter != nullptr ? getter->getDirectCallee() : nullptr;
  return callee != nullptr && callee->getIdentifier() != nullptr &&
         callee->getName().starts_with("__fetch_builtin_");
}

std::optional<ir::AtomicKind> atomicKind(StringRef name) {
  using enum ir::AtomicKind;
  static constexpr std::array<std::pair<llvm::StringLiteral, ir::AtomicKind>, 11> kWords{
      {{"compare", Cas},
       {"exchange", Exchange},
       {"load", Load},
       {"store", Store},
       {"add", Add},
       {"sub", Sub},
       {"min", Min},
       {"max", Max},
       {"_and", And},
       {"xor", Xor},
       {"_or", Or}}};
  for (const auto& [word, kind] : kWords) {
    if (name.contains(word)) return kind;
  }
  return std::nullopt;
}

/// Converts a C memory order. A non-constant order counts as seq_cst; proofs do not rely on atomic ordering.
ir::Ordering orderingOf(std::optional<std::int64_t> order) {
  using enum llvm::AtomicOrderingCABI;
  switch (static_cast<llvm::AtomicOrderingCABI>(order.value_or(ir::mode(seq_cst)))) {
    case relaxed: return ir::Ordering::Relaxed;
    case consume:
    case acquire: return ir::Ordering::Acquire;
    case release: return ir::Ordering::Release;
    default: return ir::Ordering::Both;
  }
}

}  // namespace

bool RvalueLowering::isWide(QualType type) const {
  return type->isIntegerType() && file.types.size(type) > 8;
}

/// Lowers an operation on integers wider than a 64-bit register. Only its memory accesses are exact.
Value RvalueLowering::wideBinary(const BinaryOperator& operation) {
  const ir::SiteId where = site(operation.getSourceRange());
  const Value low = binary(operation);
  build.caveat(LedgerKind::RoughModel, "integers of more than 64 bits are not modelled", where);
  return low != kNoValue ? build.guess(low) : low;
}

Value RvalueLowering::value(const Expr& wrapped) {
  if (const auto* constant = dyn_cast<ConstantExpr>(&wrapped);
      constant != nullptr && constant->hasAPValueResult()) {
    if (const Value known = constants.constantValue(constant->getAPValueResult(), wrapped.getType()))
      return known;
  }
  const Expr& expression = unwrap(wrapped);
  if (expression.containsErrors()) return recovery.lose(expression);
  if (expression.getType()->isFunctionType()) return lvalues.place(expression).address;
  if (expression.isGLValue()) return lvalues.read(expression);
  if (const auto* cast = dyn_cast<CastExpr>(&expression)) return castValue(*cast);
  if (const auto* operation = dyn_cast<BinaryOperator>(&expression))
    return isWide(operation->getLHS()->getType()) ? wideBinary(*operation) : binary(*operation);
  if (const auto* operation = dyn_cast<UnaryOperator>(&expression)) return unary(*operation);
  if (const auto* invocation = dyn_cast<CallExpr>(&expression)) return calls.call(*invocation);
  if (const auto* operation = dyn_cast<AtomicExpr>(&expression)) return atomic(*operation);
  if (const auto* allocation = dyn_cast<CXXNewExpr>(&expression)) return initializers.allocate(*allocation);
  if (const auto* member = dyn_cast<MemberExpr>(&expression)) {
    if (const auto* enumerator = dyn_cast<EnumConstantDecl>(member->getMemberDecl()))
      return constants.constantValue(APValue(enumerator->getInitVal()), expression.getType());
  }
  if (isa<CXXThisExpr>(expression) && state.active->self != kNoValue) return state.active->self;

  const bool isVoid = expression.getType()->isVoidType();
  const Type type = file.types.scalar(expression.getType());
  if (const auto* choice = dyn_cast<AbstractConditionalOperator>(&expression))
    return choose(*choice, isVoid ? std::nullopt : std::optional(type),
                  [&](const Expr& arm) { return value(arm); });
  if (isa<ArrayInitIndexExpr>(expression)) return build.convert(type, state.copiedElement);
  if (const auto* shared = dyn_cast<OpaqueValueExpr>(&expression)) {
    const Value known = state.opaqueValues.lookup(shared);
    return known != kNoValue ? known : value(*shared->getSourceExpr());
  }
  if (const auto* block = dyn_cast<StmtExpr>(&expression)) {
    Value result = build.constant(type, 0);
    statements.compound(*block->getSubStmt(),
                        [&](const Expr& last) { isVoid ? discard(last) : void(result = value(last)); });
    return result;
  }
  if (const auto* list = dyn_cast<InitListExpr>(&expression); list != nullptr && list->getNumInits() == 1)
    return value(*list->getInit(0));
  if (isa<CXXThrowExpr>(expression)) build.emit({.op = Op::Abort, .site = site(expression.getSourceRange())});
  if (const auto* deletion = dyn_cast<CXXDeleteExpr>(&expression)) initializers.release(*deletion);
  if (isa<CXXThrowExpr, CXXDeleteExpr, CXXScalarValueInitExpr, ImplicitValueInitExpr, InitListExpr>(
          expression))
    return build.constant(type, 0);
  const Value known = constants.evaluated(expression);
  return known != kNoValue ? known : recovery.lose(expression);
}

void RvalueLowering::discard(const Expr& wrapped) {
  const Expr& expression = unwrap(wrapped);
  if (const auto* launch = dyn_cast<CUDAKernelCallExpr>(&expression)) {
    launches.kernelCall(*launch);
  } else if (expression.containsErrors()) {
    if (!isBrokenUncheckedAssert(expression, file.ast)) recovery.lose(expression);
  } else if (isa<DeclRefExpr>(expression)) {
    return;
  } else if (expression.isPRValue() &&
             (expression.getType()->isVoidType() || TypeLowering::isScalar(expression.getType()))) {
    value(expression);
  } else {
    lvalues.place(expression);
  }
}

Value RvalueLowering::convert(Value value, QualType from, QualType to) {
  const Type type = file.types.scalar(to);
  if (isSmallFloat(file.types, from) != isSmallFloat(file.types, to))
    return build.unknown(type, UnknownKind::Ordered, "a conversion", value);
  return build.convert(type, value);
}

Value RvalueLowering::castValue(const CastExpr& cast) {
  const Expr& operand = *cast.getSubExpr();
  switch (cast.getCastKind()) {
    case CK_LValueToRValue: return lvalues.read(operand);
    case CK_ArrayToPointerDecay:
    case CK_FunctionToPointerDecay: return lvalues.place(operand).address;
    case CK_LValueToRValueBitCast:
      return memory.load(lvalues.place(operand).address, cast.getType(), operand.getSourceRange());
    case CK_ToVoid: discard(operand); return kNoValue;
    case CK_NullToPointer: return build.constant(Type::Ptr, 0);
    case CK_DerivedToBase:
    case CK_UncheckedDerivedToBase:
    case CK_BaseToDerived: return build.offset(value(operand), lvalues.basePathOffset(cast));
    default: break;
  }
  if (cast.getType()->isVoidType()) return value(operand);
  if (!TypeLowering::isScalar(operand.getType()))
    return memory.load(lvalues.place(operand).address, cast.getType(), {});
  return convert(value(operand), operand.getType(), cast.getType());
}

Value RvalueLowering::unary(const UnaryOperator& operation) {
  const Expr& operand = *operation.getSubExpr();
  const Type type = file.types.scalar(operation.getType());
  switch (operation.getOpcode()) {
    case UO_AddrOf:
      return operation.getType()->isMemberPointerType() ? recovery.lose(operation)
                                                        : lvalues.place(operand).address;
    case UO_Plus: return value(operand);
    case UO_Minus:
      // Subtracting from 0 would lose the sign of a zero.
      return build.binary(Op::Sub, build.constant(type, isFloat(type) ? ir::fromDouble(type, -0.0) : 0),
                          value(operand));
    case UO_Not: return build.binary(Op::Xor, value(operand), -1, type);
    case UO_LNot: return build.negate(condition(operand));
    case UO_PostInc:
    case UO_PostDec: {
      Value before = kNoValue;
      lvalues.increment(operation, &before);
      return before;
    }
    default: return recovery.lose(operation);
  }
}

Value RvalueLowering::binary(const BinaryOperator& operation) {
  if (operation.isLogicalOp()) return logical(operation);
  if (operation.isCommaOp()) {
    discard(*operation.getLHS());
    return value(*operation.getRHS());
  }
  if (operation.isPtrMemOp() || !TypeLowering::isScalar(operation.getLHS()->getType()))
    return recovery.lose(operation);
  const Value left = value(*operation.getLHS());
  const Value right = value(*operation.getRHS());
  return arithmetic(operation.getOpcode(), left, operation.getLHS()->getType(), right,
                    operation.getRHS()->getType());
}

Value RvalueLowering::advance(Value pointer, QualType pointee, Value count, Op op) {
  const auto size = file.types.signedSize(pointee);
  // Convert the count straight to pointer width, so that it is sign- or zero-extended by its own type.
  return build.binary(op, build.convert(Type::Ptr, pointer),
                      build.binary(Op::Mul, build.convert(Type::Ptr, count), size, Type::Ptr));
}

Value RvalueLowering::arithmetic(BinaryOperatorKind kind, Value left, QualType leftType, Value right,
                                 QualType rightType) {
  if (kind == BO_Sub && rightType->isPointerType()) {
    const Value bytes = build.convert(Type::I64, build.binary(Op::Distance, left, right));
    return build.binary(Op::Div, bytes, file.types.signedSize(leftType->getPointeeType()), Type::I64);
  }
  if (BinaryOperator::isAdditiveOp(kind) && leftType->isPointerType())
    return advance(left, leftType->getPointeeType(), right, kind == BO_Add ? Op::Add : Op::Sub);
  if (kind == BO_Add && rightType->isPointerType()) return advance(right, rightType->getPointeeType(), left);
  if (isSmallFloat(file.types, leftType)) {
    return build.unknown(BinaryOperator::isComparisonOp(kind) ? Type::Bool : Type::U16,
                         kind == BO_Add || kind == BO_Mul ? UnknownKind::Function : UnknownKind::Ordered,
                         BinaryOperator::getOpcodeStr(kind), {left, right});
  }
  switch (kind) {
    case BO_Add: return build.binary(Op::Add, left, right);
    case BO_Sub: return build.binary(Op::Sub, left, right);
    case BO_Mul: return build.binary(Op::Mul, left, right);
    case BO_Div: return build.binary(Op::Div, left, right);
    case BO_Rem: return build.binary(Op::Rem, left, right);
    case BO_And: return build.binary(Op::And, left, right);
    case BO_Or: return build.binary(Op::Or, left, right);
    case BO_Xor: return build.binary(Op::Xor, left, right);
    case BO_Shl: return build.binary(Op::Shl, left, right);
    case BO_Shr: return build.binary(Op::Shr, left, right);
    case BO_EQ: return build.binary(Op::Eq, left, right);
    case BO_NE: return build.binary(Op::Ne, left, right);
    case BO_LT: return build.binary(Op::Lt, left, right);
    case BO_LE: return build.binary(Op::Le, left, right);
    case BO_GT: return build.binary(Op::Lt, right, left);
    default: return build.binary(Op::Le, right, left);
  }
}

/// True if an operand can be evaluated even where C++ would skip it, which saves a branch.
bool RvalueLowering::canSpeculate(const Expr& wrapped) const {
  if (!side.hasThreads) return !wrapped.HasSideEffects(file.ast);
  if (const auto* property = dyn_cast<PseudoObjectExpr>(&wrapped)) return isBuiltinVariable(*property);
  const Expr& expression = unwrap(wrapped);
  if (const auto* reference = dyn_cast<DeclRefExpr>(&expression)) {
    const auto* variable = dyn_cast<VarDecl>(reference->getDecl());
    return variable == nullptr ? isa<EnumConstantDecl>(reference->getDecl())
                               : !isShared(*variable) && !variable->getType()->isReferenceType();
  }
  if (const auto* member = dyn_cast<MemberExpr>(&expression))
    return isa<FieldDecl>(member->getMemberDecl()) && !member->isArrow() &&
           !member->getMemberDecl()->getType()->isReferenceType() && canSpeculate(*member->getBase());
  if (const auto* operation = dyn_cast<UnaryOperator>(&expression))
    return operation->isArithmeticOp() && canSpeculate(*operation->getSubExpr());
  if (const auto* operation = dyn_cast<BinaryOperator>(&expression))
    return !operation->isAssignmentOp() && canSpeculate(*operation->getLHS()) &&
           canSpeculate(*operation->getRHS());
  if (const auto* cast = dyn_cast<CastExpr>(&expression)) return canSpeculate(*cast->getSubExpr());
  if (const auto* choice = dyn_cast<ConditionalOperator>(&expression))
    return canSpeculate(*choice->getCond()) && canSpeculate(*choice->getTrueExpr()) &&
           canSpeculate(*choice->getFalseExpr());
  return isa<IntegerLiteral, FloatingLiteral, CXXBoolLiteralExpr, CharacterLiteral, CXXNullPtrLiteralExpr,
             UnaryExprOrTypeTraitExpr>(expression);
}

Value RvalueLowering::logical(const BinaryOperator& operation) {
  const bool isAnd = operation.getOpcode() == BO_LAnd;
  const Value left = condition(*operation.getLHS());
  if (const auto known = build.constantOf(left))
    return (*known != 0) == isAnd ? condition(*operation.getRHS()) : left;
  if (canSpeculate(*operation.getRHS()))
    return build.binary(isAnd ? Op::And : Op::Or, left, condition(*operation.getRHS()));
  const Value result = build.program().newRegister(Type::Bool);
  build.assign(result, left);
  build.when(isAnd ? left : build.negate(left), site(operation.getLHS()->getSourceRange()),
             [&] { build.assign(result, condition(*operation.getRHS())); });
  return result;
}

Value RvalueLowering::choose(const AbstractConditionalOperator& choice, std::optional<Type> type,
                             llvm::function_ref<Value(const Expr&)> lowerArm) {
  if (const auto* elvis = dyn_cast<BinaryConditionalOperator>(&choice)) {
    const Expr& common = *elvis->getCommon();
    const Value shared = common.isGLValue() ? lvalues.place(common).address : value(common);
    state.opaqueValues[elvis->getOpaqueValue()] = shared;
  }
  const Expr& then = *choice.getTrueExpr();
  const Expr& otherwise = *choice.getFalseExpr();
  const Value test = condition(*choice.getCond());
  if (const auto known = build.constantOf(test)) return lowerArm(*known != 0 ? then : otherwise);
  if (type && canSpeculate(then) && canSpeculate(otherwise)) {
    const Value first = lowerArm(then);
    return build.select(test, first, lowerArm(otherwise));
  }
  const Value result = type ? build.program().newRegister(*type) : kNoValue;
  const auto lowerInto = [&](const Expr& arm) {
    if (arm.getType()->isVoidType()) return discard(arm);
    if (const Value chosen = lowerArm(arm); type) build.assign(result, chosen);
  };
  const ir::Scope scope = build.open(Op::If, site(choice.getCond()->getSourceRange()), test);
  lowerInto(then);
  build.otherwise(scope);
  lowerInto(otherwise);
  build.close(scope);
  return result;
}

Value RvalueLowering::atomic(const AtomicExpr& operation) {
  const StringRef name = operation.getOpAsString();
  const auto kind = atomicKind(name);
  const bool byValue = name.ends_with("_n") || name.contains("fetch_");
  if (!kind || !byValue) return recovery.lose(operation);
  const Type type = file.types.scalar(operation.getValueType());
  const Value address = value(*operation.getPtr());
  ir::Instr instr{.op = Op::Atomic, .type = type, .mode = ir::mode(*kind), .args = {address}};
  const SourceRange range = operation.getSourceRange();
  const Value given = kind != ir::AtomicKind::Load ? value(*operation.getVal1()) : kNoValue;
  // Compare-and-swap takes the expected value by address, and stores the old value there.
  if (operation.isCmpXChg())
    instr.args.append({memory.load(given, operation.getValueType(), range),
                       build.convert(type, value(*operation.getVal2()))});
  else if (given != kNoValue)
    instr.args.push_back(build.convert(type, given));
  instr.ordering = orderingOf(build.constantOf(value(*operation.getOrder())));
  instr.site = site(operation.getSourceRange(), {.bytes = sizeOf(type), .align = sizeOf(type)});
  const Value old = build.compute(instr);
  if (!operation.isCmpXChg()) return old;
  memory.store(given, old, operation.getValueType(), range);
  return build.binary(Op::Eq, old, instr.args[1]);
}

}  // namespace smemlint::lower
