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

struct HandledCall;

/// A handler that emits the IR for calls of a built-in or library function, in place of its body.
struct CallHandler {
  /// The call's result, or nullopt to lower the function normally.
  using Result = std::optional<ir::Value>;

  Result (*lower)(const HandledCall& call);
  unsigned variant = 0;   ///< Passed to `lower`, to tell apart the functions that share it.
  unsigned traits = 0;    ///< CallGraph::Trait bits.
  bool usesBody = false;  ///< `lower` may still inline the function's body.
};

/// Keyed by qualified name. `Class::*` matches every public method of a class.
using ModelTable = llvm::StringMap<CallHandler>;

inline void add(ModelTable& table, std::initializer_list<llvm::StringRef> names, CallHandler model) {
  for (const llvm::StringRef name : names) table[name] = model;
}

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

/// The status code that a CUDA host function returns; usually success.
ir::Value callStatus(const HandledCall& call);

/// Recognises by its arguments a call of cuTensorMapEncodeTiled through a pointer looked up at run time.
CallHandler::Result encodeThroughPointer(const HandledCall& call);

const ModelTable& allModels();

/// The template arguments of a class or class reference type; null if it is no specialisation.
const clang::TemplateArgumentList* templateArguments(clang::QualType type);

/// Null if the function has no model, as for a user's function that only shares a built-in's name.
const CallHandler* findModel(const clang::FunctionDecl& function, bool inSystemHeader);

}  // namespace smemlint::lower
