#include "models.h"

#include <clang/AST/DeclTemplate.h>

#include "smemlint/parse/source_map.h"

namespace smemlint::lower {

const ModelTable& allModels() {
  static const ModelTable kTable = [] {
    ModelTable table;
    addBuiltinModels(table);
    addMathModels(table);
    addClusterModels(table);
    addCubModels(table);
    addFragmentModels(table);
    addLaunchModels(table);
    addLibraryModels(table);
    addRuntimeModels(table);
    addTensorMapModels(table);
    addWarpModels(table);
    return table;
  }();
  return kTable;
}

const clang::TemplateArgumentList* templateArguments(clang::QualType type) {
  const auto* instance = dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(
      type.getNonReferenceType()->getAsCXXRecordDecl());
  return instance != nullptr ? &instance->getTemplateArgs() : nullptr;
}

const CallHandler* findModel(const clang::FunctionDecl& function, bool inSystemHeader) {
  const ModelTable& table = allModels();
  const std::string qualified =
      function.isExternC() ? function.getNameAsString() : parse::plainQualifiedName(function);
  llvm::StringRef name = qualified;
  // Projects keep copies of CUB among their own headers.
  if (!inSystemHeader && function.getBuiltinID() == 0 && !name.starts_with("cub::")) return nullptr;
  if (!name.consume_front("cuda::std::")) name.consume_front("std::");
  name.consume_front("__builtin_");
  // CUDA's macros rename its functions for per-thread default streams, and for each new version.
  for (const llvm::StringRef suffix : {"_ptsz", "_ptds", "_v2"}) {
    if (name.starts_with("cu")) name.consume_back(suffix);
  }

  auto found = table.find(name);
  if (found == table.end() && function.getKind() == clang::Decl::CXXMethod &&
      function.getAccess() == clang::AS_public)
    found = table.find(name.rsplit("::").first.str() + "::*");
  return found != table.end() ? &found->second : nullptr;
}

}  // namespace smemlint::lower
