#pragma once

#include <deque>

#include "ownership.h"
#include "smemlint/ir/program.h"

namespace smemlint::lower {

/// One scalar within an object.
struct ScalarField {
  std::uint64_t offset = 0;
  ir::Type type = ir::Type::I32;
  const FieldDecl* field = nullptr;  ///< The innermost member that holds the scalar.
  bool enumerator = false;
};

/// Sizes and structure of C++ types, also of those that a compile error has broken.
class TypeLowering {
 public:
  TypeLowering(ASTContext& context, LibraryDetector& ownership) : context_(context), ownership_(ownership) {}

  /// Whether values of the type are held in a register. A reference is held as an address.
  [[nodiscard]] static bool isScalar(QualType type);
  [[nodiscard]] static bool hasLayout(QualType type);
  [[nodiscard]] ir::Type scalar(QualType type) const;
  [[nodiscard]] std::uint64_t size(QualType type) const;
  [[nodiscard]] std::int64_t signedSize(QualType type) const { return size(type); }
  [[nodiscard]] std::uint64_t align(QualType type) const;
  /// A field's offset in bytes, rounded down for a bit-field.
  [[nodiscard]] std::int64_t offset(const FieldDecl& field) const;
  [[nodiscard]] std::int64_t baseOffset(const CXXRecordDecl& derived, const CXXRecordDecl& base) const;
  [[nodiscard]] std::int64_t baseOffset(const CXXRecordDecl& derived, const CXXBaseSpecifier& base) const {
    return baseOffset(derived, *base.getType()->getAsCXXRecordDecl());
  }
  /// The offset of a direct or indirect base class; 0 if `base` is not a base.
  [[nodiscard]] std::int64_t pathOffset(const CXXRecordDecl& derived, const CXXRecordDecl& base) const;
  [[nodiscard]] ir::TypeLayout layout(QualType type, unsigned depth = 0) const;

  /// The scalars of a type; null if there are too many to handle one by one.
  const std::vector<ScalarField>* leaves(QualType type);

 private:
  void addLeaves(QualType type, ScalarField place, std::vector<ScalarField>& leaves) const;
  void addRecordLeaves(const RecordDecl& record, ScalarField place, std::vector<ScalarField>& leaves) const;

  ASTContext& context_;
  LibraryDetector& ownership_;
  llvm::DenseMap<const clang::Type*, const std::vector<ScalarField>*> leaves_;
  std::deque<std::vector<ScalarField>> storage_;
};

}  // namespace smemlint::lower
