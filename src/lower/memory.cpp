#include "lowering.h"

namespace smemlint::lower {

namespace {

/// Creates an access's source record; 0 for a thread's own variables, which are never reported.
ir::SiteId accessSite(LoweringPart& part, Value address, QualType type, SourceRange range) {
  const ir::Program& program = part.build.program();
  const ir::Address target = program.addressIn(address);
  if (target.space == ir::Space::Variable &&
      program.variables[target.object].kind != ir::Variable::Kind::Global)
    return 0;
  return part.site(range, {.bytes = static_cast<std::uint32_t>(part.file.types.size(type)),
                           .align = static_cast<std::uint32_t>(part.file.types.align(type)),
                           .isVolatile = type.isVolatileQualified()});
}

Value loadLeaf(ir::Builder& build, Value address, const ScalarField& leaf, ir::SiteId site) {
  return build.compute({.op = Op::Load,
                        .type = leaf.type,
                        .mode = ir::mode(leaf.enumerator ? ir::LoadKind::Enumerator : ir::LoadKind::Plain),
                        .index = static_cast<std::uint32_t>(leaf.offset),
                        .site = site,
                        .args = {address}});
}

}  // namespace

Value MemoryLowering::temporary(QualType type, StringRef name) {
  return build.addVariable({.size = file.types.size(type), .name = name.str()});
}

Value MemoryLowering::load(Value address, QualType type, SourceRange range) {
  const ScalarField whole{.type = file.types.scalar(type), .enumerator = type->isEnumeralType()};
  return loadLeaf(build, address, whole, accessSite(*this, address, type, range));
}

void MemoryLowering::store(Value address, Value value, QualType type, SourceRange range) {
  const Type scalar = file.types.scalar(type);
  build.emit({.op = Op::Store,
              .type = scalar,
              .site = accessSite(*this, address, type, range),
              .args = {address, build.convert(scalar, value)}});
}

void MemoryLowering::fill(Value address, QualType type, SourceRange range,
                          llvm::function_ref<Value(const ScalarField&, Value)> produce) {
  const ir::SiteId site = accessSite(*this, address, type, range);
  const auto storeLeaf = [&](const ScalarField& leaf, Value offset) {
    const Value value = produce(leaf, offset);
    build.emit({.op = Op::Store,
                .type = leaf.type,
                .index = static_cast<std::uint32_t>(leaf.offset),
                .site = site,
                .args = {build.binary(Op::Add, address, offset), value}});
  };
  if (const auto* leaves = file.types.leaves(type)) {
    for (const ScalarField& leaf : *leaves)
      storeLeaf(leaf, build.constant(Type::I64, static_cast<std::int64_t>(leaf.offset)));
    return;
  }
  // Fill a large object in a loop. The dummy offset 1 marks each chunk as not the start of the object.
  const ScalarField chunk{.offset = 1,
                          .type = ir::unsignedOfSize(std::min<std::uint64_t>(file.types.align(type), 4))};
  build.forEach(byteCount(type), sizeOf(chunk.type), [&](Value offset) { storeLeaf(chunk, offset); });
}

void MemoryLowering::copy(Value to, Value from, QualType type, SourceRange toRange, SourceRange fromRange) {
  const ir::SiteId site = accessSite(*this, from, type, fromRange);
  fill(to, type, toRange, [&](const ScalarField& leaf, Value offset) {
    return loadLeaf(build, build.binary(Op::Add, from, offset), leaf, site);
  });
}

void MemoryLowering::fillUnknown(Value address, QualType type, SourceRange range, UnknownKind kind,
                                 StringRef name, ArrayRef<Value> operands) {
  fill(address, type, range, [&](const ScalarField& leaf, Value offset) {
    SmallVector<Value, 8> all(operands);
    all.push_back(offset);
    return build.unknown(leaf.type, leaf.enumerator && side.unknownsAreInputs ? UnknownKind::Choice : kind,
                         name, all);
  });
}

SmallVector<Value, 4> MemoryLowering::scalars(const Call::Argument& argument, SourceRange range) {
  if (TypeLowering::isScalar(argument.type) && !argument.type->isReferenceType()) return {argument.value};
  const QualType type = argument.type.getNonReferenceType();
  SmallVector<Value, 4> values;
  if (const auto* leaves = file.types.leaves(type)) {
    const ir::SiteId site = accessSite(*this, argument.value, type, range);
    for (const ScalarField& leaf : *leaves)
      values.push_back(
          loadLeaf(build, build.offset(argument.value, static_cast<std::int64_t>(leaf.offset)), leaf, site));
  }
  return values;
}

Value MemoryLowering::unknownResult(const Call& call, UnknownKind kind, StringRef name,
                                    ArrayRef<Value> operands) {
  if (call.resultType->isVoidType()) return kNoValue;
  if (!TypeLowering::isScalar(call.resultType)) {
    fillUnknown(call.destination, call.resultType, call.range, kind, (name + "()").str(), operands);
    return kNoValue;
  }
  if (side.unknownsAreInputs && call.resultType->isEnumeralType()) kind = UnknownKind::Choice;
  return build.unknown(file.types.scalar(call.resultType), kind, name, operands, site(call.range));
}

void MemoryLowering::opaque(ir::OpaqueKind kind, StringRef reason, SourceRange range,
                            ArrayRef<Value> pointers) {
  if (side.marksGaps) build.opaque(kind, reason, site(range), pointers);
}

}  // namespace smemlint::lower
