#pragma once

#include <llvm/ADT/StringMap.h>

#include <map>

#include "smemlint/ir/ledger.h"
#include "smemlint/lower/call_graph.h"
#include "smemlint/parse/tokens.h"

namespace smemlint::lower {

using namespace clang;

/// Guesses from nearby tokens what compile errors and missing headers removed from the AST.
class DroppedCode {
 public:
  DroppedCode(const ParsedFile& parsed, SourceMap& sources, const CallGraph& graph);

  /// An error whose statement may have called or launched the function; null if there is none.
  [[nodiscard]] const CompileError* errorNaming(const FunctionDecl& function) const;
  /// The first error in the function's own text, or else `errorNaming`.
  [[nodiscard]] const CompileError* errorInOrNaming(const FunctionDecl& function) const;
  /// A compile error in `user` that mentions a variable that may hold the kernel's address: any identifier
  /// that precedes the kernel's name in a statement, as in `p = kernel`.
  [[nodiscard]] const CompileError* errorNamingHolder(const FunctionDecl& kernel,
                                                      const FunctionDecl& user) const;
  /// Records the missing headers and broken declarations that may change the meaning of `functions`.
  void enterDoubts(ArrayRef<CallGraph::Function> functions, ir::Ledger& ledger) const;
  /// True if the signature or template parameters have an error, so that Clang's version may be wrong.
  [[nodiscard]] bool hasBrokenSignature(const FunctionDecl& function) const;
  /// True if a compile error may affect `functions`; only errors in unrelated host code cannot.
  [[nodiscard]] bool mayAffect(const llvm::DenseSet<CallGraph::Function>& functions) const;
  /// Whether an error lies in code that may be a kernel or a launch. It is for files in which no kernel was
  /// found.
  [[nodiscard]] bool mayHideKernel() const;

 private:
  [[nodiscard]] const Tokens& tokensOf(const Decl& declaration) const;
  [[nodiscard]] Tokens statementAround(SourceLocation where) const;
  [[nodiscard]] const Decl* outermostAround(const DeclContext& scope, SourceLocation where) const;
  [[nodiscard]] bool contains(const Decl& declaration, SourceLocation where) const;
  void addNames(const Tokens& tokens, unsigned error);
  void addUnparsedNames(const Stmt& body, unsigned error);
  void addDamagedDeclaration(const Decl* declaration, unsigned error);

  const ParsedFile& parsed_;
  SourceMap& sources_;
  const CallGraph& graph_;
  llvm::StringMap<unsigned> errorByName_;
  llvm::StringMap<unsigned> errorByDeclaredName_;
  /// Cached by location, which a template's instances share.
  mutable std::map<SourceLocation, Tokens> tokens_;
};

struct DroppedKernel {
  std::string name;
  SourceLocation where;
};

/// Finds kernel definitions that compile errors removed from the AST.
std::vector<DroppedKernel> findLostKernels(const ParsedFile& parsed, const SourceMap& sources);

/// True if the user's files contain a device-only keyword, even in skipped text.
bool mentionsDeviceCode(const ParsedFile& parsed);

}  // namespace smemlint::lower
