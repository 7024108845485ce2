#pragma once

#include <llvm/ADT/StringMap.h>

#include <optional>

#include "smemlint/ir/instr.h"

namespace clang {
class FunctionDecl;
class QualType;
class TemplateArgumentList;
}  // namespace clang

namespace smemlint::lower {

class Lowering;
struct Call;

/// What a built-in or a library function does, in place of its body.
struct Model {
  /// The call's result, or nothing to have the function lowered like any other.
  using Result = std::optional<ir::Value>;

  Result (*lower)(Lowering& lowering, const Call& call, const Model& model);
  unsigned variant = 0;   ///< Tells apart the functions that share `lower`.
  unsigned traits = 0;    ///< CallGraph::Trait
  bool usesBody = false;  ///< Some or all calls are inlined nonetheless.
};

/// By qualified name. `Class::*` stands for every public method of a class.
using ModelTable = llvm::StringMap<Model>;

void addBuiltinModels(ModelTable& table);
void addMathModels(ModelTable& table);
void addClusterModels(ModelTable& table);
void addCubModels(ModelTable& table);
void addFragmentModels(ModelTable& table);
void addLaunchModels(ModelTable& table);
void addLibraryModels(ModelTable& table);
void addRuntimeModels(ModelTable& table);
void addTensorMapModels(ModelTable& table);
void addWarpModels(ModelTable& table);

/// What a function of CUDA's host API returns: ordinarily, success.
ir::Value callStatus(Lowering& lowering, const Call& call);

/// Programs that do not link the driver look cuTensorMapEncodeTiled up at run time. Its arguments give it
/// away.
Model::Result encodeThroughPointer(Lowering& lowering, const Call& call);

const ModelTable& allModels();

/// Those of a class, or of a reference to one; null if it is no instance of a template.
const clang::TemplateArgumentList* templateArguments(clang::QualType type);

/// A function of the user's that merely has a built-in's name has no model.
const Model* findModel(const clang::FunctionDecl& function, bool inSystemHeader);

}  // namespace smemlint::lower
