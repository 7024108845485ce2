#include "types.h"

#include <clang/AST/DeclCXX.h>
#include <clang/AST/RecordLayout.h>
#include "smemlint/ir/limits.h"

namespace smemlint::lower {

constexpr unsigned kMaxLayoutDepth = 4;

bool TypeLowering::isScalar(QualType type) {
  return type->isReferenceType() || type->isAtomicType() ||
         (type->isScalarType() && !type->isAnyComplexType());
}

bool TypeLowering::hasLayout(QualType type) {
  if (type.isNull() || type->isDependentType() || type->containsErrors() || type->isUndeducedType() ||
      type->isPlaceholderType() || type->isIncompleteType() || type->isFunctionType() ||
      !type->isConstantSizeType())
    return false;
  const TagDecl* tag = type->getBaseElementTypeUnsafe()->getAsTagDecl();
  return tag == nullptr || !tag->isInvalidDecl();
}

ir::Type TypeLowering::scalar(QualType type) const {
  if (type->isReferenceType() || type->isPointerType() || type->isNullPtrType()) return ir::Type::Ptr;
  if (type->isBooleanType()) return ir::Type::Bool;
  const std::uint64_t bytes = size(type);
  if (type->isRealFloatingType() && bytes >= 4) return bytes == 4 ? ir::Type::F32 : ir::Type::F64;
  if (!type->isSignedIntegerOrEnumerationType()) return ir::unsignedOfSize(bytes);
  return bytes == 1 ? ir::Type::I8 : bytes == 2 ? ir::Type::I16 : bytes == 4 ? ir::Type::I32 : ir::Type::I64;
}

std::uint64_t TypeLowering::size(QualType type) const {
  return hasLayout(type) ? context_.getTypeSizeInChars(type).getQuantity() : 1;
}

std::uint64_t TypeLowering::align(QualType type) const {
  return hasLayout(type) ? context_.getTypeAlignInChars(type).getQuantity() : 1;
}

std::int64_t TypeLowering::offset(const FieldDecl& field) const {
  if (field.isInvalidDecl() || field.getParent()->isInvalidDecl()) return 0;
  return static_cast<std::int64_t>(context_.getFieldOffset(&field) / 8);
}

std::int64_t TypeLowering::baseOffset(const CXXRecordDecl& derived, const CXXRecordDecl& base) const {
  if (derived.isInvalidDecl() || base.isInvalidDecl()) return 0;
  const ASTRecordLayout& layout = context_.getASTRecordLayout(&derived);
  const bool isVirtual = derived.getNumVBases() != 0 && derived.isVirtuallyDerivedFrom(&base);
  return (isVirtual ? layout.getVBaseClassOffset(&base) : layout.getBaseClassOffset(&base)).getQuantity();
}

std::int64_t TypeLowering::pathOffset(const CXXRecordDecl& derived, const CXXRecordDecl& base) const {
  for (const CXXBaseSpecifier& specifier : derived.bases()) {
    const CXXRecordDecl& step = *specifier.getType()->getAsCXXRecordDecl();
    if (declaresSameEntity(&step, &base) || step.isDerivedFrom(&base))
      return baseOffset(derived, step) + pathOffset(step, base);
  }
  return 0;
}

ir::TypeLayout TypeLowering::layout(QualType type, unsigned depth) const {
  ir::TypeLayout result;
  while (const ArrayType* array = context_.getAsArrayType(type)) {
    const auto* sized = dyn_cast<ConstantArrayType>(array);
    result.extents.push_back(sized != nullptr ? sized->getZExtSize() : 0);
    type = array->getElementType();
  }
  result.elementSize = std::max<std::uint64_t>(size(type), 1);
  const RecordDecl* record = type->getAsRecordDecl();
  const bool ownType =
      record != nullptr && !context_.getSourceManager().isInSystemHeader(record->getLocation());
  if (!ownType || !hasLayout(type) || depth == kMaxLayoutDepth) return result;
  const auto& derived = *cast<CXXRecordDecl>(record);
  // Omit the member of a library's single-member wrapper (such as std::array) from element names in messages.
  const auto hasState = [](const CXXBaseSpecifier& base) {
    return !base.getType()->getAsCXXRecordDecl()->isEmpty();
  };
  const bool wraps = llvm::count_if(derived.bases(), hasState) + llvm::range_size(record->fields()) == 1 &&
                     ownership_.isInLibrary(*record);
  const unsigned inner = wraps ? depth : depth + 1;
  for (const CXXBaseSpecifier& base : llvm::make_filter_range(derived.bases(), hasState))
    result.members.emplace_back(layout(base.getType(), inner)).offset = baseOffset(derived, base);
  for (const FieldDecl* field : record->fields()) {
    ir::TypeLayout& member = result.members.emplace_back(layout(field->getType(), inner));
    member.name = wraps ? "" : field->getName();
    member.offset = offset(*field);
  }
  return result;
}

const std::vector<ScalarField>* TypeLowering::leaves(QualType type) {
  const auto [entry, added] = leaves_.try_emplace(type.getCanonicalType().getTypePtr());
  if (added) {
    std::vector<ScalarField> found;
    addLeaves(type, {}, found);
    if (found.size() <= limits::kScalarsPerObject) entry->second = &storage_.emplace_back(std::move(found));
  }
  return entry->second;
}

void TypeLowering::addLeaves(QualType type, ScalarField place, std::vector<ScalarField>& leaves) const {
  if (!hasLayout(type)) return;
  const RecordDecl* record = type->getAsRecordDecl();
  if (isScalar(type)) {
    leaves.push_back({place.offset, scalar(type), place.field, type->isEnumeralType()});
  } else if (const ConstantArrayType* array = context_.getAsConstantArrayType(type)) {
    for (std::uint64_t i = 0; i < array->getZExtSize() && leaves.size() <= limits::kScalarsPerObject; ++i) {
      addLeaves(array->getElementType(), place, leaves);
      place.offset += size(array->getElementType());
    }
  } else if (record != nullptr && !record->isUnion() &&
             llvm::none_of(record->fields(), std::mem_fn(&FieldDecl::isBitField))) {
    addRecordLeaves(*record, place, leaves);
  } else {
    const std::uint64_t chunk = std::min<std::uint64_t>(align(type), 8);
    for (std::uint64_t at = 0; at < size(type) && leaves.size() <= limits::kScalarsPerObject; at += chunk)
      leaves.push_back(
          {place.offset + at, chunk == 8 ? ir::Type::Ptr : ir::unsignedOfSize(chunk), place.field});
  }
}

void TypeLowering::addRecordLeaves(const RecordDecl& record, ScalarField place,
                                   std::vector<ScalarField>& leaves) const {
  if (const auto* derived = dyn_cast<CXXRecordDecl>(&record)) {
    for (const CXXBaseSpecifier& base : derived->bases()) {
      const std::int64_t start = baseOffset(*derived, base);
      addLeaves(base.getType(), {.offset = place.offset + start, .field = place.field}, leaves);
    }
  }
  for (const FieldDecl* field : record.fields())
    addLeaves(field->getType(), {.offset = place.offset + offset(*field), .field = field}, leaves);
}

}  // namespace smemlint::lower
