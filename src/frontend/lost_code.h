#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

#include "smemlint/frontend/call_graph.h"
#include "smemlint/ir/ledger.h"

namespace smemlint::frontend {

/// What compile errors and the preprocessor may have taken out of the syntax tree, judging by the tokens
/// around them.
class LostCode {
 public:
  struct Kernel {
    std::string name;
    clang::SourceLocation where;
  };

  LostCode(const Parsed& parsed, SourceMap& sources, const CallGraph& graph);

  /// An error whose statement may have called or launched the function; null if there is none.
  [[nodiscard]] const CompileError* errorNaming(const clang::FunctionDecl& function) const;
  /// Where text that only the host's compiler reads names the function; invalid if none does.
  [[nodiscard]] clang::SourceLocation hostOnlyUse(const clang::FunctionDecl& function) const;
  /// Records the ways in which the text of a kernel, and of what it calls, may mean something else to nvcc.
  void enterDoubts(llvm::ArrayRef<CallGraph::Function> functions, ir::Ledger& ledger) const;
  /// Whether an error is in its signature or its template parameters, which Clang replaces by a guess.
  [[nodiscard]] bool damagesHead(const clang::FunctionDecl& function) const;
  /// The definitions of kernels of which the tree has no trace.
  [[nodiscard]] std::vector<Kernel> kernels() const;
  /// Whether an error lies anywhere but in host code that has nothing to do with the given functions.
  [[nodiscard]] bool bearsOn(const llvm::DenseSet<CallGraph::Function>& functions) const;
  /// Whether the user's files have any word that only device code has, compiled or not.
  [[nodiscard]] bool mentionsDeviceCode() const;

 private:
  using Tokens = std::vector<llvm::StringRef>;

  [[nodiscard]] Tokens tokensOf(clang::SourceRange characters) const;
  [[nodiscard]] Tokens statementAround(clang::SourceLocation where) const;
  [[nodiscard]] const clang::Decl* outermostAround(const clang::DeclContext& scope,
                                                   clang::SourceLocation where) const;
  [[nodiscard]] bool contains(const clang::Decl& declaration, clang::SourceLocation where) const;
  void addNames(const Tokens& tokens, unsigned error);
  void addUnparsedNames(const clang::Stmt& body, unsigned error);
  void addDamagedDeclaration(const clang::Decl* declaration, unsigned error);
  void findHostOnlyUses();
  void findKernelMarks(const clang::DeclContext& scope, llvm::DenseSet<clang::SourceLocation>& marks) const;

  const Parsed& parsed_;
  SourceMap& sources_;
  const CallGraph& graph_;
  llvm::StringMap<unsigned> errorByName_;
  llvm::StringMap<unsigned> errorByDeclaredName_;
  llvm::StringMap<clang::SourceLocation> hostOnlyUses_;
};

}  // namespace smemlint::frontend
