#pragma once

#include <clang/AST/DeclTemplate.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallPtrSet.h>

#include <deque>

#include "smemlint/parse/cuda_attributes.h"
#include "smemlint/parse/parsed.h"
#include "smemlint/parse/source_map.h"

namespace smemlint::lower {

using namespace parse;

struct Model;

/// For the function that a lambda converts to, its call operator; else null.
const clang::FunctionDecl* lambdaBehind(const clang::FunctionDecl& function);

/// The functions of a file, which of them name which, and what each may do. Functions go by their
/// definitions.
class CallGraph {
 public:
  using Function = const clang::FunctionDecl*;

  enum Trait : std::uint8_t {
    kShared = 1,          ///< Names a shared variable.
    kBarrier = 2,         ///< Holds a block barrier.
    kLaunch = 4,          ///< Launches a kernel, or prepares that.
    kDamaged = 8,         ///< Holds a compile error.
    kDependentCall = 16,  ///< Of a template: calls something that its arguments decide.
  };

  CallGraph(const Parsed& parsed, const SourceMap& sources);

  /// Defined outside system headers and not dependent, in source order.
  [[nodiscard]] const llvm::SetVector<Function>& functions() const { return functions_; }
  /// Function templates outside system headers that are kernels or device functions.
  [[nodiscard]] const llvm::SetVector<clang::FunctionTemplateDecl*>& templates() const { return templates_; }
  void add(Function function);

  /// What the function or anything that it names may do. A kernel that it launches does not count.
  unsigned traits(Function function);
  llvm::ArrayRef<Function> callees(Function function) { return node(function).callees.getArrayRef(); }
  llvm::ArrayRef<Function> callers(Function function) { return node(function).callers.getArrayRef(); }
  /// Null if the function is to be inlined.
  const Model* model(Function function) { return node(definitionOf(function)).model; }
  [[nodiscard]] bool isAddressTaken(Function function) const { return addressTaken_.contains(function); }
  /// Whether it is the call operator of an object that goes to a function whose body is not followed.
  [[nodiscard]] bool isHandedOut(Function function) const { return handedOut_.contains(function); }
  /// Whether the initialiser of a global variable may call it, launch it or keep its address.
  [[nodiscard]] bool runsAtStart(Function function) const { return atStart_.contains(function); }
  /// For a `__constant__` variable.
  bool isNamedByHost(const clang::VarDecl& variable);
  /// Whether the word stands in text that the preprocessor has left out.
  [[nodiscard]] bool isNamedInSkippedText(llvm::StringRef name) const;
  /// The function and all of the user's that it may call.
  llvm::SetVector<Function> reachedFrom(Function function);
  /// The indices of the compile errors within a range of characters.
  [[nodiscard]] llvm::SmallVector<unsigned, 2> errorsIn(clang::SourceRange characters) const;
  [[nodiscard]] const CompileError& error(unsigned index) const { return parsed_.errors[index]; }

  [[nodiscard]] const PreprocessorRecord& traces() const { return parsed_.traces; }

  static Function definitionOf(Function function);

 private:
  struct Node {
    llvm::SmallSetVector<Function, 4> callees;
    llvm::SmallSetVector<Function, 2> callers;
    llvm::SmallPtrSet<const clang::VarDecl*, 1> tables;
    llvm::SmallPtrSet<const clang::VarDecl*, 1> constants;
    const Model* model = nullptr;
    unsigned ownTraits = 0;
    std::optional<unsigned> traits;
    bool scanned = false;
  };

  void collect(const clang::Decl& declaration);
  Node& node(Function function);
  Node& entry(Function function);
  void scan(const clang::Stmt* statement, Node& into);
  void mention(const clang::ValueDecl* declaration, Node& into);
  void mentionDestructor(clang::QualType type, Node& into);
  void handOut(const clang::FunctionDecl* callee, const clang::Expr& argument, Node& into);
  void scanImplicitParts(const clang::Stmt& statement, Node& into);

  const Parsed& parsed_;
  const SourceMap& sources_;
  llvm::SetVector<Function> functions_;
  llvm::SetVector<clang::FunctionTemplateDecl*> templates_;
  llvm::DenseMap<Function, Node*> nodes_;
  llvm::DenseSet<Function> addressTaken_;
  llvm::DenseSet<Function> handedOut_;
  llvm::DenseSet<Function> atStart_;
  std::deque<Node> storage_;
};

struct KernelSyntax {
  const clang::FunctionDecl& function;
  CallGraph& graph;
};

}  // namespace smemlint::lower
