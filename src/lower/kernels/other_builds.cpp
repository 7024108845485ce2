#include "other_builds.h"

#include "smemlint/parse/tokens.h"

namespace smemlint::lower {

constexpr const char* kAdvice = "; choose one with --arch";

BuildDifferences::BuildDifferences(const ParsedFile& parsed, const ParseOptions& options, SourceMap& sources)
    : parsed_(parsed), options_(options), sources_(sources) {
  for (const BuildDependentText& variant : parsed.traces.variants) {
    if (variant.text.empty()) continue;
    builds_.push_back(
        {variant, ChangeImpactAnalysis(parsed.context.getSourceManager(), variant.text, variant.names)});
    if (variant.blocksProof) notifyOfSkippedKernel(variant);
  }
}

/// Notifies the user of a kernel that the preprocessor skipped but another build configuration compiles.
void BuildDifferences::notifyOfSkippedKernel(const BuildDependentText& variant) {
  for (const SourceRange text : parsed_.traces.skipped) {
    if (llvm::any_of(variant.text, [&](SourceRange group) { return overlap(group, text); }) &&
        llvm::is_contained(tokensOf(parsed_.context, text), "__global__"))
      return notify(sources_.locate(text.getBegin()), variant.reason + kAdvice);
  }
}

void BuildDifferences::enterDoubts(ArrayRef<CallGraph::Function> functions, ir::Ledger& ledger) {
  for (const std::string& flag : options_.toolchain.unreadFlags) {
    const std::string text =
        fmt::format("the flag {} is not honoured, and is taken not to change a kernel", flag);
    ledger.add(ir::LedgerKind::Premise, {}, text);
    notify({.file = options_.file}, text);
  }
  for (BuildVariant& build : builds_) {
    SourceLocation where = build.variant.skippedInclude;
    for (const CallGraph::Function function : functions) {
      if (where.isInvalid()) where = difference(build, *function);
    }
    if (where.isInvalid()) continue;
    const BuildDependentText& variant = build.variant;
    ledger.add(variant.blocksProof ? ir::LedgerKind::RoughModel : ir::LedgerKind::Premise,
               sources_.locate(where), variant.reason);
    if (variant.blocksProof) notify(sources_.locate(where), variant.reason + kAdvice);
  }
}

SourceLocation BuildDifferences::difference(BuildVariant& build, const FunctionDecl& function) {
  if (function.isImplicit() || !build.variation.affects(function)) return {};
  const SourceRange text = sources_.characters(function.getSourceRange());
  for (const SourceRange stretch : build.variant.text) {
    if (liesIn(text, stretch.getBegin())) return stretch.getBegin();
  }
  return function.getLocation();
}

void BuildDifferences::notify(const Location& where, const std::string& text) {
  if (llvm::none_of(notices_, [&](const LocatedMessage& notice) { return notice.message == text; }))
    notices_.push_back({where, text});
}

}  // namespace smemlint::lower
