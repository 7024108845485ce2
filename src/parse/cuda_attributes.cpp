#include "smemlint/parse/cuda_attributes.h"

#include <clang/Sema/Sema.h>

namespace smemlint::parse {

using namespace clang;

namespace {

constexpr StringRef kSharedMark = "smemlint.shared";

/// Implements `__shared__` as an annotated static device variable, so that it may have a constructor as in
/// nvcc.
struct SharedAttribute final : ParsedAttrInfo {
  SharedAttribute() {
    static constexpr Spelling kSpelling{ParsedAttr::AS_GNU, "smemlint_shared"};
    Spellings = kSpelling;
  }

  AttrHandling handleDeclAttribute(Sema& sema, Decl* declaration,
                                   const ParsedAttr& attribute) const override {
    auto* variable = dyn_cast<VarDecl>(declaration);
    if (variable == nullptr || isa<ParmVarDecl>(variable)) return AttributeNotApplied;
    variable->addAttr(
        AnnotateAttr::CreateImplicit(sema.Context, kSharedMark, nullptr, 0, attribute.getRange()));
    variable->addAttr(CUDADeviceAttr::Create(sema.Context, attribute.getRange()));
    if (variable->hasLocalStorage()) variable->setStorageClass(SC_Static);
    return AttributeApplied;
  }
};

const ParsedAttrInfoRegistry::Add<SharedAttribute> kRegistration("smemlint_shared", "nvcc's __shared__");

}  // namespace

bool isKernel(const FunctionDecl& function) { return function.hasAttr<CUDAGlobalAttr>(); }

bool runsOnHost(const FunctionDecl& function) {
  return !isKernel(function) && (!function.hasAttr<CUDADeviceAttr>() || function.hasAttr<CUDAHostAttr>());
}

bool isShared(const VarDecl& variable) {
  return variable.hasAttr<CUDASharedAttr>() ||
         llvm::any_of(variable.specific_attrs<AnnotateAttr>(),
                      [](const AnnotateAttr* mark) { return mark->getAnnotation() == kSharedMark; });
}

}  // namespace smemlint::parse
