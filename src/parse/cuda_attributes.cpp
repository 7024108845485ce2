#include "smemlint/parse/cuda_attributes.h"

#include <clang/AST/Attr.h>

namespace smemlint::parse {

using namespace clang;

bool isKernel(const FunctionDecl& function) { return function.hasAttr<CUDAGlobalAttr>(); }

bool runsOnHost(const FunctionDecl& function) {
  return !isKernel(function) && (!function.hasAttr<CUDADeviceAttr>() || function.hasAttr<CUDAHostAttr>());
}

bool isShared(const VarDecl& variable) {
  return variable.hasAttr<CUDASharedAttr>() ||
         llvm::any_of(variable.specific_attrs<AnnotateAttr>(),
                      [](const AnnotateAttr* mark) { return mark->getAnnotation() == "smemlint.shared"; });
}

}  // namespace smemlint::parse
