#include <cstring>

#include "lowering.h"
#include "smemlint/ir/evaluate.h"

namespace smemlint::lower {

Value ConstantLowering::functionAddress(const FunctionDecl& function) {
  Value& address = state.objects[function.getCanonicalDecl()];
  if (address == kNoValue) {
    address = build.addVariable({.kind = ir::Variable::Kind::Function,
                                 .name = function.getNameAsString(),
                                 .kernel = isKernel(function) ? file.kernelId(function) : 0});
    state.functionsByAddress[address] = &function;
  }
  return address;
}

Value ConstantLowering::globalAddress(const VarDecl& variable) {
  if (const Value known = state.objects.lookup(variable.getCanonicalDecl())) return known;
  const VarDecl* defining = nullptr;
  const Expr* initializer = variable.getAnyInitializer(defining);
  const bool evaluable = initializer != nullptr && !initializer->isValueDependent() &&
                         !defining->isInvalidDecl() && !isa<ParmVarDecl>(variable) &&
                         TypeLowering::hasLayout(defining->getType());
  const APValue* initial = evaluable ? defining->evaluateValue() : nullptr;
  const QualType type = (evaluable ? defining : &variable)->getType();
  const std::uint64_t size = file.types.size(type);
  const bool known = initial != nullptr && size <= limits::kInitializerBytes;
  const bool constant = known && (type.isConstant(file.ast) || type->isReferenceType());

  ir::Variable lowered{.kind = constant ? ir::Variable::Kind::Constant : ir::Variable::Kind::Global,
                       .size = size,
                       .name = variable.getNameAsString()};
  if (!constant && side.hasThreads) lowered.layout = file.types.layout(type);
  const bool isOnDevice = variable.hasAttr<CUDAConstantAttr>() || variable.hasAttr<CUDADeviceAttr>();
  if (!constant && isOnDevice && variable.getDeclContext()->isFileContext() &&
      !isa<VarTemplateSpecializationDecl>(variable))
    lowered.qualifiedName = plainQualifiedName(variable);
  lowered.isConstantMemory = variable.hasAttr<CUDAConstantAttr>();
  const bool isTable = isOnDevice && !type->getBaseElementTypeUnsafe()->isPointerType() &&
                       !file.ast.getBaseElementType(type).isVolatileQualified() &&
                       !file.graph.mayChangeOnDevice(variable);
  if (!constant && (lowered.isConstantMemory || isTable)) {
    lowered.symbol = plainQualifiedName(variable) + displayName(variable);
    lowered.setByHost = !known || isa<CXXConstructExpr>(initializer->IgnoreImplicit()) ||
                        variable.hasExternalStorage() || file.graph.isNamedByHost(variable) ||
                        file.graph.isNamedInSkippedText(variable.getName());
  }
  const Value address = build.addVariable(std::move(lowered));
  state.objects[variable.getCanonicalDecl()] = address;
  if (known) {
    std::vector<std::uint8_t> bytes(size);
    encode(*initial, type, 0, bytes);
    build.program().variables[build.program().addressIn(address).object].initial = std::move(bytes);
  }
  return address;
}

Value ConstantLowering::stringAddress(const Expr& text) {
  ir::Variable variable{.kind = ir::Variable::Kind::Constant, .name = "string"};
  if (const auto* literal = dyn_cast<StringLiteral>(&text))
    llvm::append_range(variable.initial, literal->getBytes());
  variable.initial.push_back(0);
  variable.size = variable.initial.size();
  return build.addVariable(std::move(variable));
}

Value ConstantLowering::constantValue(const APValue& value, QualType type) {
  const Type scalar = file.types.scalar(type);
  if (value.isInt())
    return build.constant(scalar, static_cast<std::int64_t>(value.getInt().extOrTrunc(64).getZExtValue()));
  if (value.isFloat()) {
    llvm::APFloat number = value.getFloat();
    if (!isFloat(scalar)) return build.constant(scalar, number.bitcastToAPInt().getSExtValue());
    bool inexact = false;
    number.convert(llvm::APFloat::IEEEdouble(), llvm::APFloat::rmNearestTiesToEven, &inexact);
    return build.constant(scalar, ir::fromDouble(scalar, number.convertToDouble()));
  }
  if (!value.isLValue()) return kNoValue;
  const std::int64_t offset = value.getLValueOffset().getQuantity();
  if (!value.getLValueBase()) return build.constant(scalar, offset);
  const auto* base = value.getLValueBase().dyn_cast<const ValueDecl*>();
  if (const auto* function = dyn_cast_or_null<FunctionDecl>(base)) return functionAddress(*function);
  const auto* variable = dyn_cast_or_null<VarDecl>(base);
  if (variable == nullptr || !variable->hasGlobalStorage() || isShared(*variable)) return kNoValue;
  return build.offset(globalAddress(*variable), offset);
}

void ConstantLowering::encode(const APValue& value, QualType type, std::uint64_t offset,
                              std::vector<std::uint8_t>& bytes) {
  const auto encodeField = [&](const FieldDecl& field, const APValue& member) {
    if (!field.isBitField()) encode(member, field.getType(), offset + file.types.offset(field), bytes);
  };
  if (value.isArray()) {
    const QualType element = file.ast.getAsArrayType(type)->getElementType();
    const unsigned given = value.getArrayInitializedElts();
    for (unsigned i = 0; i < value.getArraySize(); ++i) {
      encode(i < given ? value.getArrayInitializedElt(i) : value.getArrayFiller(), element,
             offset + i * file.types.size(element), bytes);
    }
  } else if (value.isStruct()) {
    const CXXRecordDecl& record = *type->getAsCXXRecordDecl();
    for (const auto [index, base] : llvm::enumerate(record.bases())) {
      encode(value.getStructBase(index), base.getType(), offset + file.types.baseOffset(record, base), bytes);
    }
    for (const FieldDecl* field : record.fields())
      encodeField(*field, value.getStructField(field->getFieldIndex()));
  } else if (value.isUnion()) {
    if (const FieldDecl* field = value.getUnionField()) encodeField(*field, value.getUnionValue());
  } else if (TypeLowering::isScalar(type)) {
    if (const auto bits = build.constantOf(constantValue(value, type)))
      std::memcpy(&bytes[offset], &*bits, sizeOf(file.types.scalar(type)));
  }
}

Value ConstantLowering::evaluated(const Expr& expression) {
  Expr::EvalResult result;
  if (expression.isValueDependent() || !expression.EvaluateAsRValue(result, file.ast) ||
      result.HasSideEffects)
    return kNoValue;
  return constantValue(result.Val, expression.getType());
}

}  // namespace smemlint::lower
