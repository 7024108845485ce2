#pragma once

#include <llvm/ADT/SetVector.h>

namespace clang {
class ASTContext;
class CXXRecordDecl;
class FunctionDecl;
class ValueDecl;
}  // namespace clang

namespace smemlint::audit {

/// What a file defines or instantiates outside system headers.
struct Inventory {
  llvm::SetVector<const clang::FunctionDecl*> kernels;
  llvm::SetVector<clang::CXXRecordDecl*> dynamicClasses;  ///< Those that can have objects.
};

Inventory takeInventory(clang::ASTContext& ast);

/// The definitions to hand to the code generator, which asks for none by itself. Handing over the whole file
/// would read all of the precompiled header, and stop at the first error in host code.
///
/// This changes the AST: a function with errors loses its body, and a variable that the frontend has only
/// annotated becomes shared.
class Definitions {
 public:
  /// Adds the definition of a function or a global variable, and those that it names. Returns whether it is
  /// new.
  bool add(const clang::ValueDecl& declaration);

  [[nodiscard]] llvm::ArrayRef<clang::ValueDecl*> all() const { return sound_.getArrayRef(); }
  [[nodiscard]] bool isDamaged(const clang::ValueDecl& declaration) const;

 private:
  llvm::SetVector<clang::ValueDecl*> sound_;
  llvm::DenseSet<const clang::ValueDecl*> damaged_;
};

}  // namespace smemlint::audit
