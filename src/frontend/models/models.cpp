#include "models.h"

#include <clang/AST/DeclCXX.h>

#include "smemlint/frontend/source_map.h"

namespace smemlint::frontend {
namespace {

ModelTable makeTable() {
  ModelTable table;
  addBuiltinModels(table);
  addMathModels(table);
  addLibraryModels(table);
  addRuntimeModels(table);
  return table;
}

}  // namespace

const Model* findModel(const clang::FunctionDecl& function, bool inSystemHeader) {
  static const ModelTable kTable = makeTable();
  const std::string qualified =
      function.isExternC() ? function.getNameAsString() : plainQualifiedName(function);
  llvm::StringRef name = qualified;
  // Projects keep copies of CUB among their own headers.
  if (!inSystemHeader && function.getBuiltinID() == 0 && !name.starts_with("cub::")) return nullptr;
  if (!name.consume_front("cuda::std::")) name.consume_front("std::");
  name.consume_front("__builtin_");

  auto found = kTable.find(name);
  if (found == kTable.end() && function.getKind() == clang::Decl::CXXMethod &&
      function.getAccess() == clang::AS_public)
    found = kTable.find(name.rsplit("::").first.str() + "::*");
  return found != kTable.end() ? &found->second : nullptr;
}

}  // namespace smemlint::frontend
