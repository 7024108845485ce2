#pragma once

#include "smemlint/lower/call_graph.h"
#include "smemlint/lower/translate.h"
#include "smemlint/lower/variation.h"

namespace smemlint::lower {

using namespace clang;

/// Reports where the real build may compile different code: for another architecture, or by an ignored flag.
class BuildDifferences {
 public:
  BuildDifferences(const ParsedFile& parsed, const ParseOptions& options, SourceMap& sources);

  /// Records in `ledger` where `functions` (a kernel and its callees) differ in another build configuration.
  void enterDoubts(ArrayRef<CallGraph::Function> functions, ir::Ledger& ledger);

  /// Messages for the user, one for each difference between builds that they can act on.
  [[nodiscard]] const std::vector<LocatedMessage>& notices() const { return notices_; }

 private:
  struct BuildVariant {
    const BuildDependentText& variant;
    ChangeImpactAnalysis variation;
  };

  /// Where the function differs in the given build configuration; invalid if nowhere.
  SourceLocation difference(BuildVariant& build, const FunctionDecl& function);
  void notifyOfSkippedKernel(const BuildDependentText& variant);
  void notify(const Location& where, const std::string& text);

  const ParsedFile& parsed_;
  const ParseOptions& options_;
  SourceMap& sources_;
  std::vector<BuildVariant> builds_;
  std::vector<LocatedMessage> notices_;
};

}  // namespace smemlint::lower
