#pragma once

#include <llvm/ADT/StringMap.h>

#include <map>

#include "smemlint/ir/ledger.h"
#include "smemlint/lower/call_graph.h"
#include "smemlint/parse/tokens.h"

namespace smemlint::lower {

/// What compile errors and missing headers may have taken out of the syntax tree, judging by the tokens
/// around them.
class LostCode {
 public:
  LostCode(const Parsed& parsed, SourceMap& sources, const CallGraph& graph);

  /// An error whose statement may have called or launched the function; null if there is none.
  [[nodiscard]] const CompileError* errorNaming(const clang::FunctionDecl& function) const;
  /// An error in `user` whose lost text names something that may hold the kernel's address: a word that
  /// stands before the kernel's name in one statement.
  [[nodiscard]] const CompileError* errorNamingHolder(const clang::FunctionDecl& kernel,
                                                      const clang::FunctionDecl& user) const;
  /// Records the ways in which the text of a kernel, and of what it calls, may mean something else to nvcc.
  void enterDoubts(llvm::ArrayRef<CallGraph::Function> functions, ir::Ledger& ledger) const;
  /// Whether an error is in its signature or its template parameters, which Clang replaces by a guess.
  [[nodiscard]] bool damagesHead(const clang::FunctionDecl& function) const;
  /// Whether an error lies anywhere but in host code that has nothing to do with the given functions.
  [[nodiscard]] bool bearsOn(const llvm::DenseSet<CallGraph::Function>& functions) const;

 private:
  [[nodiscard]] const Tokens& tokensOf(const clang::Decl& declaration) const;
  [[nodiscard]] Tokens statementAround(clang::SourceLocation where) const;
  [[nodiscard]] const clang::Decl* outermostAround(const clang::DeclContext& scope,
                                                   clang::SourceLocation where) const;
  [[nodiscard]] bool contains(const clang::Decl& declaration, clang::SourceLocation where) const;
  void addNames(const Tokens& tokens, unsigned error);
  void addUnparsedNames(const clang::Stmt& body, unsigned error);
  void addDamagedDeclaration(const clang::Decl* declaration, unsigned error);

  const Parsed& parsed_;
  SourceMap& sources_;
  const CallGraph& graph_;
  llvm::StringMap<unsigned> errorByName_;
  llvm::StringMap<unsigned> errorByDeclaredName_;
  mutable std::map<clang::SourceLocation, Tokens> tokens_;  ///< Instantiations share their text.
};

}  // namespace smemlint::lower
