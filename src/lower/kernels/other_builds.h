#pragma once

#include "smemlint/lower/call_graph.h"
#include "smemlint/lower/translate.h"
#include "smemlint/lower/variation.h"

namespace smemlint::lower {

using namespace clang;

/// Finds where another build compiles different code: for another architecture, or by other flags.
class BuildDifferences {
 public:
  BuildDifferences(const ParsedFile& parsed, const ParseOptions& options, SourceMap& sources,
                   CallGraph& graph);

  /// Enters in the kernel's ledger what it assumes of the build, and notes the architectures that change it.
  /// `functions` are the kernel and its callees.
  void examine(ArrayRef<CallGraph::Function> functions, ir::Kernel& kernel);

  /// For each architecture to compare, how the kernels so far and the hidden ones differ.
  std::vector<ArchDifference> archDifferences(ArrayRef<HiddenKernel> hidden);

  [[nodiscard]] std::vector<LocatedMessage> notices() const;

 private:
  struct BuildVariant {
    const BuildDependentText& variant;
    ChangeImpactAnalysis variation;
    std::vector<KernelKey> changed;
  };

  /// Where the function differs in the given build; invalid if nowhere.
  SourceLocation difference(BuildVariant& build, const FunctionDecl& function);
  /// Whether the other build may change what the functions do with shared memory, barriers or masks.
  bool changesSharedBehaviour(BuildVariant& build, ArrayRef<CallGraph::Function> functions, bool hasAnyNow);
  /// Whether text that only the other build compiles, within `scope`, may use shared memory or synchronise.
  bool mayAddSharedBehaviour(const BuildDependentText& variant, SourceRange scope);
  bool maySynchronize(StringRef token);

  const ParsedFile& parsed_;
  const ParseOptions& options_;
  SourceMap& sources_;
  CallGraph& graph_;
  std::vector<BuildVariant> builds_;
};

}  // namespace smemlint::lower
