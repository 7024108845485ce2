#pragma once

#include <clang/AST/ASTContext.h>

#include <deque>

#include "ownership.h"
#include "smemlint/ir/program.h"

namespace smemlint::lower {

/// One scalar of an object.
struct Leaf {
  std::uint64_t offset = 0;
  ir::Type type = ir::Type::I32;
  const clang::FieldDecl* field = nullptr;  ///< The innermost member that holds it.
  bool enumerator = false;
};

/// Sizes and structure of C++ types, also of those that a compile error has broken.
class Types {
 public:
  Types(clang::ASTContext& context, Ownership& ownership) : context_(context), ownership_(ownership) {}

  /// Whether values of the type are held in a register. A reference is held as an address.
  [[nodiscard]] static bool isScalar(clang::QualType type);
  [[nodiscard]] static bool hasLayout(clang::QualType type);
  [[nodiscard]] ir::Type scalar(clang::QualType type) const;
  [[nodiscard]] std::uint64_t size(clang::QualType type) const;
  [[nodiscard]] std::uint64_t align(clang::QualType type) const;
  /// Rounded down for a bit-field.
  [[nodiscard]] std::int64_t offset(const clang::FieldDecl& field) const;
  [[nodiscard]] std::int64_t baseOffset(const clang::CXXRecordDecl& derived,
                                        const clang::CXXRecordDecl& base) const;
  /// Likewise through any number of classes; 0 if `base` is none of them.
  [[nodiscard]] std::int64_t pathOffset(const clang::CXXRecordDecl& derived,
                                        const clang::CXXRecordDecl& base) const;
  [[nodiscard]] ir::Layout layout(clang::QualType type, unsigned depth = 0) const;

  /// Null if there are too many to handle one by one.
  const std::vector<Leaf>* leaves(clang::QualType type);

 private:
  void addLeaves(clang::QualType type, Leaf place, std::vector<Leaf>& leaves) const;
  void addRecordLeaves(const clang::RecordDecl& record, Leaf place, std::vector<Leaf>& leaves) const;

  clang::ASTContext& context_;
  Ownership& ownership_;
  llvm::DenseMap<const clang::Type*, const std::vector<Leaf>*> leaves_;
  std::deque<std::vector<Leaf>> storage_;
};

}  // namespace smemlint::lower
