#pragma once

#include "arch_impact.h"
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
    ArchImpact::Significant part;
    std::optional<ChangeImpactAnalysis> variation;
    std::vector<KernelKey> changed;
  };

  /// Where the function differs in the given build; invalid if nowhere.
  SourceLocation difference(BuildVariant& build, const FunctionDecl& function);

  const ParseOptions& options_;
  SourceMap& sources_;
  ArchImpact impact_;
  std::deque<BuildVariant> builds_;
};

}  // namespace smemlint::lower
