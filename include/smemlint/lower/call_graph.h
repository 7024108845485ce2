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

struct CallHandler;

/// The lambda's call operator, if `function` is its static invoker; else null.
const clang::FunctionDecl* lambdaBehind(const clang::FunctionDecl& function);

/// A file's functions, which of them refer to which, and what each contains (see Trait). Keyed by definition.
class CallGraph {
 public:
  using Function = const clang::FunctionDecl*;

  enum Trait : std::uint8_t {
    kShared = 1,          ///< Names a shared variable.
    kBarrier = 2,         ///< Holds a block barrier.
    kLaunch = 4,          ///< Contains a kernel launch or a call that configures one.
    kDamaged = 8,         ///< Holds a compile error.
    kDependentCall = 16,  ///< A template with a call that depends on its arguments.
  };

  CallGraph(const ParsedFile& parsed, const SourceMap& sources);

  /// The non-dependent functions defined outside system headers, in source order.
  [[nodiscard]] const llvm::SetVector<Function>& functions() const { return functions_; }
  /// Function templates outside system headers that are kernels or device functions.
  [[nodiscard]] const llvm::SetVector<clang::FunctionTemplateDecl*>& templates() const { return templates_; }
  void add(Function function);

  /// The Trait bits of the function and its transitive callees, excluding launched kernels.
  unsigned traits(Function function);
  llvm::ArrayRef<Function> callees(Function function) { return node(function).callees.getArrayRef(); }
  llvm::ArrayRef<Function> callers(Function function) { return node(function).callers.getArrayRef(); }
  /// The handler that lowers calls of this built-in or library function; null if its body is to be inlined.
  const CallHandler* model(Function function) { return node(definitionOf(function)).model; }
  [[nodiscard]] bool isAddressTaken(Function function) const { return addressTaken_.contains(function); }
  /// True if the function's address goes anywhere but to a parameter that is only called.
  bool mayAddressEscape(Function function);
  /// The functions that call `function` through such a parameter.
  [[nodiscard]] llvm::SmallVector<Function, 1> borrowersOf(Function function) const;
  /// True for the call operator of a functor passed to a function whose body is not analysed.
  [[nodiscard]] bool isHandedOut(Function function) const { return handedOut_.contains(function); }
  /// True if a global's initialiser may call or launch the function, or keep its address.
  [[nodiscard]] bool runsAtStart(Function function) const { return atStart_.contains(function); }
  /// True if a host function refers to this variable of the device.
  [[nodiscard]] bool isNamedByHost(const clang::VarDecl& variable) const;
  /// True if code other than the host's does more with this variable of the device than read it.
  [[nodiscard]] bool mayChangeOnDevice(const clang::VarDecl& variable) const;
  /// True if `name` occurs in text that the preprocessor skipped.
  [[nodiscard]] bool isNamedInSkippedText(llvm::StringRef name) const;
  /// The function and its transitive callees in user code.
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
    const CallHandler* model = nullptr;
    unsigned ownTraits = 0;
    std::optional<unsigned> traits;
    bool scanned = false;
    bool isHostOnly = false;
  };

  struct Loan {
    Function lent;
    Function borrower;
  };

  void collect(const clang::Decl& declaration);
  Node& node(Function function);
  Node& entry(Function function);
  void scan(const clang::Stmt* statement, Node& into);
  void mention(const clang::ValueDecl* declaration, Node& into);
  void noteUse(const clang::DeclRefExpr& reference, const Node& user);
  void mentionDestructor(clang::QualType type, Node& into);
  void handOut(const clang::FunctionDecl* callee, const clang::Expr& argument, Node& into);
  void scanArguments(const clang::CallExpr& call, Node& into);
  void scanImplicitParts(const clang::Stmt& statement, Node& into);

  const ParsedFile& parsed_;
  const SourceMap& sources_;
  llvm::SetVector<Function> functions_;
  llvm::SetVector<clang::FunctionTemplateDecl*> templates_;
  llvm::DenseMap<Function, Node*> nodes_;
  llvm::DenseSet<Function> addressTaken_;
  llvm::DenseSet<Function> escaping_;
  std::vector<Loan> loans_;
  llvm::DenseSet<Function> handedOut_;
  llvm::DenseSet<Function> atStart_;
  llvm::DenseSet<const clang::Decl*> namedByHost_;
  llvm::DenseSet<const clang::Decl*> changedOnDevice_;
  const clang::DeclRefExpr* onlyRead_ = nullptr;  ///< The variable that the expression being scanned reads.
  std::deque<Node> storage_;
};

struct KernelSyntax {
  const clang::FunctionDecl& function;
  CallGraph& graph;
};

}  // namespace smemlint::lower
