#pragma once

#include <llvm/ADT/StringSet.h>

#include "../ownership.h"
#include "smemlint/lower/call_graph.h"
#include "smemlint/model/parse_options.h"
#include "smemlint/parse/tokens.h"

namespace smemlint::lower {

/// Tells which differences between architectures can bear on shared memory, barriers or masks. Each one that
/// can costs another parse, and the code that only the other architecture compiles is known by its tokens
/// alone.
class ArchImpact {
 public:
  ArchImpact(const ParsedFile& parsed, const ParseOptions& options, SourceMap& sources, CallGraph& graph);

  /// The part of a variant's text that can change more than the data that a kernel computes.
  struct Significant {
    std::vector<SourceRange> text;
    std::vector<std::string> names;  ///< The functions and templates that the other build may declare there.
  };

  Significant significantPart(const BuildDependentText& variant);

  /// Whether a kernel may use shared memory or synchronise, in this build or the other. `functions` are the
  /// kernel and its callees.
  bool maySynchronize(ArrayRef<CallGraph::Function> functions, const BuildDependentText& variant,
                      const Significant& part);

 private:
  void indexFunctions();
  /// The function that holds `where`, or the instantiations of the template that does.
  [[nodiscard]] ArrayRef<CallGraph::Function> functionsAround(SourceLocation where) const;
  bool isInLibrary(SourceLocation where);
  [[nodiscard]] std::vector<std::string> namesDeclaredBy(const Tokens& code) const;
  /// The tokens of the range that lie in one of the `parts`.
  [[nodiscard]] Tokens codeIn(SourceRange range, ArrayRef<SourceRange> parts) const;
  bool isSignificant(SourceRange stretch, const BuildDependentText& variant);
  /// Whether the tokens may synchronise, or name a function or a macro that may.
  bool leadToSynchronization(const Tokens& tokens, const BuildDependentText& variant,
                             llvm::StringSet<>& seen);
  [[nodiscard]] bool isIdle(const Tokens& statements) const;

  const ParsedFile& parsed_;
  const ParseOptions& options_;
  SourceMap& sources_;
  CallGraph& graph_;
  LibraryDetector libraries_;
  /// The user's functions and templates, but no lambdas. Instantiations share an entry.
  std::map<SourceLocation, std::vector<CallGraph::Function>> byStart_;
  llvm::StringMap<std::vector<CallGraph::Function>> byName_;
};

}  // namespace smemlint::lower
