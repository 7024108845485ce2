#include <llvm/Support/MathExtras.h>

#include "lowering.h"

namespace smemlint::lower {

namespace {

/// The aligned word that holds a bit-field, and the field's position in it.
struct BitRange {
  QualType word;
  std::int64_t offset;
  std::int64_t shift;
  std::int64_t width;
};

BitRange bitRange(const ASTContext& ast, const FieldDecl& field) {
  const auto position = static_cast<std::int64_t>(ast.getFieldOffset(&field));
  const auto bits = static_cast<std::int64_t>(ast.getTypeSize(field.getType()));
  const QualType word =
      ast.getIntTypeForBitwidth(bits, field.getType()->isSignedIntegerOrEnumerationType() ? 1 : 0);
  return {word, position / bits * bits / 8, position % bits, field.getBitWidthValue()};
}

}  // namespace

const Expr& unwrap(const Expr& expression) {
  const Expr* inner = nullptr;
  if (const auto* paren = dyn_cast<ParenExpr>(&expression)) {
    inner = paren->getSubExpr();
  } else if (const auto* full = dyn_cast<FullExpr>(&expression)) {
    inner = full->getSubExpr();
  } else if (const auto* bound = dyn_cast<CXXBindTemporaryExpr>(&expression)) {
    inner = bound->getSubExpr();
  } else if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(&expression)) {
    inner = argument->getExpr();
  } else if (const auto* member = dyn_cast<CXXDefaultInitExpr>(&expression)) {
    inner = member->getExpr();
  } else if (const auto* substituted = dyn_cast<SubstNonTypeTemplateParmExpr>(&expression)) {
    inner = substituted->getReplacement();
  } else if (const auto* rewritten = dyn_cast<CXXRewrittenBinaryOperator>(&expression)) {
    inner = rewritten->getSemanticForm();
  } else if (const auto* property = dyn_cast<PseudoObjectExpr>(&expression)) {
    inner = property->getResultExpr();
  } else if (const auto* list = dyn_cast<InitListExpr>(&expression)) {
    if (list->isSemanticForm() && !list->containsErrors() && list->isTransparent()) inner = list->getInit(0);
  } else if (const auto* unary = dyn_cast<UnaryOperator>(&expression)) {
    if (unary->getOpcode() == UO_Extension) inner = unary->getSubExpr();
  }
  return inner != nullptr ? unwrap(*inner) : expression;
}

LvalueLocation LvalueLowering::place(const Expr& wrapped) {
  const Expr& expression = unwrap(wrapped);
  const SourceRange range = expression.getSourceRange();
  if (expression.containsErrors()) return {build.convert(Type::Ptr, recovery.lose(expression))};
  if (const auto* temporaryObject = dyn_cast<MaterializeTemporaryExpr>(&expression))
    return temporaryObject->getSubExpr()->isPRValue()
               ? materialize(*temporaryObject->getSubExpr(), temporaryObject->getExtendingDecl() != nullptr)
               : place(*temporaryObject->getSubExpr());
  if (const auto* shared = dyn_cast<OpaqueValueExpr>(&expression); shared != nullptr && shared->isGLValue()) {
    const Value known = state.opaqueValues.lookup(shared);
    return known != kNoValue ? LvalueLocation{known} : place(*shared->getSourceExpr());
  }
  if (const auto* literal = dyn_cast<CompoundLiteralExpr>(&expression))
    return place(*literal->getInitializer());
  if (expression.isPRValue() && !expression.getType()->isFunctionType())
    return materialize(expression, false);
  if (const auto* reference = dyn_cast<DeclRefExpr>(&expression))
    return variables.variablePlace(*reference->getDecl(), range);
  if (const auto* cast = dyn_cast<CastExpr>(&expression)) return castPlace(*cast);
  if (const auto* invocation = dyn_cast<CallExpr>(&expression)) return {calls.call(*invocation)};
  if (const auto* member = dyn_cast<MemberExpr>(&expression)) {
    const auto* field = dyn_cast<FieldDecl>(member->getMemberDecl());
    if (field == nullptr) {
      rvalues.discard(*member->getBase());
      return variables.variablePlace(*member->getMemberDecl(), range);
    }
    return memberPlace(
        member->isArrow() ? rvalues.value(*member->getBase()) : place(*member->getBase()).address, *field,
        range);
  }
  if (const auto* subscript = dyn_cast<ArraySubscriptExpr>(&expression)) {
    const Expr& base = *subscript->getBase();
    const Value start = base.getType()->isPointerType() ? rvalues.value(base) : place(base).address;
    return {rvalues.advance(start, expression.getType(), rvalues.value(*subscript->getIdx()))};
  }
  if (const auto* operation = dyn_cast<UnaryOperator>(&expression)) {
    if (operation->getOpcode() == UO_Deref) return {rvalues.value(*operation->getSubExpr())};
    if (operation->isIncrementDecrementOp()) return increment(*operation, nullptr);
  }
  if (const auto* operation = dyn_cast<BinaryOperator>(&expression)) {
    if (operation->isAssignmentOp()) return assignment(*operation);
    if (operation->isCommaOp()) {
      rvalues.discard(*operation->getLHS());
      return place(*operation->getRHS());
    }
  }
  if (const auto* choice = dyn_cast<AbstractConditionalOperator>(&expression))
    return {rvalues.choose(*choice, Type::Ptr, [&](const Expr& arm) { return place(arm).address; })};
  if (isa<StringLiteral, PredefinedExpr, CXXTypeidExpr>(expression))
    return {constants.stringAddress(expression)};
  return {build.convert(Type::Ptr, recovery.lose(expression))};
}

LvalueLocation LvalueLowering::materialize(const Expr& prvalue, bool extended) {
  const Value address = memory.temporary(prvalue.getType());
  initializers.initialize(address, prvalue);
  cleanups.noteTemporary(address, prvalue, extended);
  return {address};
}

LvalueLocation LvalueLowering::memberPlace(Value base, const FieldDecl& field, SourceRange range) {
  if (field.isBitField() && !field.getParent()->isInvalidDecl())
    return {build.offset(base, bitRange(file.ast, field).offset), &field};
  const Value address = build.offset(base, file.types.offset(field));
  return {field.getType()->isReferenceType() ? memory.load(address, field.getType(), range) : address};
}

std::int64_t LvalueLowering::basePathOffset(const CastExpr& cast) {
  const bool down = cast.getCastKind() == CK_BaseToDerived;
  const QualType type = down ? cast.getType() : cast.getSubExpr()->getType();
  const CXXRecordDecl* derived =
      type->isPointerType() ? type->getPointeeCXXRecordDecl() : type->getAsCXXRecordDecl();
  std::int64_t offset = 0;
  for (const CXXBaseSpecifier* step : cast.path()) {
    const CXXRecordDecl* base = step->getType()->getAsCXXRecordDecl();
    offset += file.types.baseOffset(*derived, *base);
    derived = base;
  }
  return down ? -offset : offset;
}

LvalueLocation LvalueLowering::castPlace(const CastExpr& cast) {
  const LvalueLocation inner = place(*cast.getSubExpr());
  return cast.path_empty() ? inner : LvalueLocation{build.offset(inner.address, basePathOffset(cast))};
}

LvalueLocation LvalueLowering::assignment(const BinaryOperator& assignment) {
  const Expr& target = *assignment.getLHS();
  if (!TypeLowering::isScalar(target.getType())) {
    const Value address = place(target).address;
    initializers.initialize(address, *assignment.getRHS());
    return {address};
  }
  Value result = rvalues.value(*assignment.getRHS());
  LvalueLocation where = place(target);
  if (const auto* compound = dyn_cast<CompoundAssignOperator>(&assignment)) {
    const QualType common = compound->getComputationLHSType();
    result = rvalues.arithmetic(BinaryOperator::getOpForCompoundAssignment(assignment.getOpcode()),
                                rvalues.convert(read(where, target), target.getType(), common), common,
                                result, assignment.getRHS()->getType());
    result = rvalues.convert(result, compound->getComputationResultType(), target.getType());
  } else if (const auto* named = dyn_cast_or_null<ValueDecl>(target.getReferencedDeclOfCallee())) {
    if (isa<DeclRefExpr, MemberExpr>(target)) result = variables.nameView(*named, result);
  }
  write(where, result, target.getType(), target.getSourceRange());
  where.justStored = where.bitField == nullptr ? result : kNoValue;
  return where;
}

LvalueLocation LvalueLowering::increment(const UnaryOperator& operation, Value* before) {
  const Expr& target = *operation.getSubExpr();
  LvalueLocation where = place(target);
  const Value old = read(where, target);
  if (before != nullptr) *before = old;
  where.justStored = rvalues.arithmetic(operation.isIncrementOp() ? BO_Add : BO_Sub, old, target.getType(),
                                        build.constant(Type::I32, 1), file.ast.IntTy);
  write(where, where.justStored, target.getType(), target.getSourceRange());
  return where;
}

Value LvalueLowering::read(const Expr& wrapped) {
  const Expr& lvalue = unwrap(wrapped);
  if (const auto* cast = dyn_cast<ImplicitCastExpr>(&lvalue);
      cast != nullptr && cast->getCastKind() == CK_NoOp)
    return read(*cast->getSubExpr());
  if (const auto* choice = dyn_cast<ConditionalOperator>(&lvalue))
    return rvalues.choose(*choice, file.types.scalar(lvalue.getType()),
                          [&](const Expr& arm) { return read(arm); });
  if (const auto* reference = dyn_cast<DeclRefExpr>(&lvalue)) {
    if (const Value bound = variables.boundValue(*reference->getDecl())) return bound;
    const auto* variable = dyn_cast<VarDecl>(reference->getDecl());
    if (const Value known =
            variable != nullptr && variable->isConstexpr() ? constants.evaluated(lvalue) : kNoValue)
      return known;
  }
  return read(place(lvalue), lvalue);
}

Value LvalueLowering::read(const LvalueLocation& place, const Expr& lvalue) {
  if (place.justStored != kNoValue) return place.justStored;
  const auto reading = state.origins.enterValue(lvalue);
  if (place.bitField == nullptr) return memory.load(place.address, lvalue.getType(), lvalue.getSourceRange());
  const BitRange bits = bitRange(file.ast, *place.bitField);
  const Value word = memory.load(place.address, bits.word, lvalue.getSourceRange());
  const std::int64_t spare = std::int64_t{sizeOf(build.typeOf(word))} * 8 - bits.width;
  const Value field =
      build.binary(Op::Shr, build.binary(Op::Shl, word, build.u32(spare - bits.shift)), build.u32(spare));
  return build.convert(file.types.scalar(lvalue.getType()), field);
}

void LvalueLowering::write(const LvalueLocation& place, Value value, QualType type, SourceRange range) {
  if (place.bitField == nullptr) return memory.store(place.address, value, type, range);
  const BitRange bits = bitRange(file.ast, *place.bitField);
  const Value word = memory.load(place.address, bits.word, range);
  const Type scalar = build.typeOf(word);
  const auto mask =
      static_cast<std::int64_t>(llvm::maskTrailingOnes<std::uint64_t>(bits.width) << bits.shift);
  const Value shifted = build.binary(Op::Shl, build.convert(scalar, value), build.u32(bits.shift));
  memory.store(place.address,
               build.binary(Op::Or, build.binary(Op::And, word, ~mask, scalar),
                            build.binary(Op::And, shifted, mask, scalar)),
               bits.word, range);
}

}  // namespace smemlint::lower
