#include "declarations.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

namespace smemlint::audit {
namespace {

using namespace clang;

class Surveyor : public DynamicRecursiveASTVisitor {
 public:
  Surveyor() { ShouldVisitTemplateInstantiations = true; }

  bool TraverseDecl(Decl* declaration) override {
    return declaration == nullptr ||
           declaration->getASTContext().getSourceManager().isInSystemHeader(declaration->getLocation()) ||
           DynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool VisitFunctionDecl(FunctionDecl* function) override {
    if (function->hasAttr<CUDAGlobalAttr>() && function->doesThisDeclarationHaveABody() &&
        !function->isDependentContext())
      found.kernels.insert(function);
    return true;
  }

  bool VisitCXXRecordDecl(CXXRecordDecl* record) override {
    if (record->isCompleteDefinition() && !record->isDependentContext() && !record->isInvalidDecl() &&
        record->isDynamicClass() && !record->isAbstract())
      found.dynamicClasses.insert(record);
    return true;
  }

  Inventory found;
};

/// Undoes what the prelude does to `__shared__`.
void restoreShared(VarDecl& variable) {
  const auto isMark = [](const AnnotateAttr* mark) { return mark->getAnnotation() == "smemlint.shared"; };
  if (llvm::none_of(variable.specific_attrs<AnnotateAttr>(), isMark)) return;
  variable.dropAttrs<AnnotateAttr, CUDADeviceAttr, CUDAConstantAttr>();
  variable.addAttr(CUDASharedAttr::CreateImplicit(variable.getASTContext()));
}

/// Finds the names and the errors in one definition.
class Scanner : public DynamicRecursiveASTVisitor {
 public:
  Scanner() { ShouldVisitImplicitCode = true; }

  // A lambda's body and a local class's methods are definitions of their own.
  bool TraverseCXXRecordDecl(CXXRecordDecl* /*record*/) override { return true; }
  bool TraverseTypeLoc(TypeLoc /*type*/, bool /*qualifier*/) override { return true; }

  bool VisitExpr(Expr* expression) override {
    damaged |= expression->containsErrors();
    return true;
  }

  bool VisitDecl(Decl* declaration) override {
    damaged |= declaration->isInvalidDecl();
    if (auto* variable = dyn_cast<VarDecl>(declaration)) restoreShared(*variable);
    return true;
  }

  bool VisitDeclRefExpr(DeclRefExpr* reference) override { return mention(reference->getDecl()); }
  bool VisitMemberExpr(MemberExpr* member) override { return mention(member->getMemberDecl()); }
  bool VisitCXXConstructExpr(CXXConstructExpr* construction) override {
    const CXXConstructorDecl* constructor = construction->getConstructor();
    return mention(constructor) && mention(constructor->getParent()->getDestructor());
  }

  std::vector<const ValueDecl*> named;
  bool damaged = false;

 private:
  bool mention(const ValueDecl* declaration) {
    if (declaration != nullptr) named.push_back(declaration);
    return true;
  }
};

/// Null for what is neither a function with a body nor a variable outside functions.
ValueDecl* definitionOf(const ValueDecl& declaration) {
  const ValueDecl* definition = nullptr;
  if (const auto* function = dyn_cast<FunctionDecl>(&declaration)) {
    definition = function->getDefinition();
  } else if (const auto* variable = dyn_cast<VarDecl>(&declaration);
             variable != nullptr && variable->isFileVarDecl()) {
    definition = variable->getDefinition() != nullptr ? variable->getDefinition() : variable;
  }
  return definition != nullptr && !definition->isTemplated() ? const_cast<ValueDecl*>(definition) : nullptr;
}

}  // namespace

Inventory takeInventory(ASTContext& ast) {
  Surveyor surveyor;
  for (Decl* declaration : ast.getTranslationUnitDecl()->noload_decls()) surveyor.TraverseDecl(declaration);
  return std::move(surveyor.found);
}

bool Definitions::add(const ValueDecl& declaration) {
  ValueDecl* definition = definitionOf(declaration);
  if (definition == nullptr || sound_.contains(definition) || isDamaged(*definition)) return false;
  Scanner scanner;
  scanner.TraverseDecl(definition);
  if (scanner.damaged) {
    damaged_.insert(cast<ValueDecl>(definition->getCanonicalDecl()));
    // The generator emits a method that is defined in its class without being handed it.
    if (auto* function = dyn_cast<FunctionDecl>(definition)) function->setBody(nullptr);
    return true;
  }
  definition->dropAttr<NoDebugAttr>();
  sound_.insert(definition);
  for (const ValueDecl* named : scanner.named) add(*named);
  return true;
}

bool Definitions::isDamaged(const ValueDecl& declaration) const {
  return damaged_.contains(cast<ValueDecl>(declaration.getCanonicalDecl()));
}

}  // namespace smemlint::audit
