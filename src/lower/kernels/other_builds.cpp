#include "other_builds.h"

#include <fmt/ranges.h>

#include "smemlint/parse/tokens.h"

namespace smemlint::lower {
namespace {

std::string ignoredFlag(const std::string& flag) {
  return fmt::format("the flag {} is not honoured, and is taken not to change a kernel", flag);
}

}  // namespace

BuildDifferences::BuildDifferences(const ParsedFile& parsed, const ParseOptions& options, SourceMap& sources,
                                   CallGraph& graph)
    : options_(options), sources_(sources), impact_(parsed, options, sources, graph) {
  for (const BuildDependentText& variant : parsed.traces.variants) {
    BuildVariant& build = builds_.emplace_back(variant, impact_.significantPart(variant));
    build.variation.emplace(parsed.context.getSourceManager(), build.part.text, build.part.names);
  }
}

void BuildDifferences::examine(ArrayRef<CallGraph::Function> functions, ir::Kernel& kernel) {
  using enum ir::LedgerKind;
  for (const std::string& flag : options_.toolchain.unreadFlags)
    kernel.ledger.add(Premise, {}, ignoredFlag(flag));
  if (!options_.inferredFlags.empty())
    kernel.ledger.add(Premise, {},
                      fmt::format("its build is taken to have {}", fmt::join(options_.inferredFlags, " ")));
  for (BuildVariant& build : builds_) {
    SourceLocation where = build.variant.skippedInclude;
    for (const CallGraph::Function function : functions) {
      if (where.isInvalid()) where = difference(build, *function);
    }
    if (where.isInvalid()) continue;
    if (build.variant.arch.empty())
      kernel.ledger.add(Premise, sources_.locate(where),
                        "the compilers' own macros are taken to have their usual values here");
    else if (impact_.maySynchronize(functions, build.variant, build.part))
      build.changed.emplace_back(kernel.where, kernel.name);
  }
}

std::vector<ArchDifference> BuildDifferences::archDifferences(ArrayRef<HiddenKernel> hidden) {
  std::vector<ArchDifference> differences;
  for (const BuildVariant& build : builds_) {
    const bool mayAddKernels = llvm::any_of(hidden, [&](const HiddenKernel& kernel) {
      return llvm::any_of(build.variant.otherCode, [&](SourceRange group) {
        return sources_.locate(group.getBegin()) <= kernel.where &&
               kernel.where <= sources_.locate(group.getEnd());
      });
    });
    if (!build.variant.arch.empty())
      differences.push_back({build.variant.arch, build.changed, mayAddKernels});
  }
  return differences;
}

std::vector<LocatedMessage> BuildDifferences::notices() const {
  std::vector<LocatedMessage> notices;
  for (const std::string& flag : options_.toolchain.unreadFlags)
    notices.push_back({{.file = options_.file}, ignoredFlag(flag)});
  return notices;
}

SourceLocation BuildDifferences::difference(BuildVariant& build, const FunctionDecl& function) {
  if (function.isImplicit() || !build.variation->affects(function)) return {};
  const SourceRange text = sources_.characters(function.getSourceRange());
  for (const SourceRange stretch : build.part.text) {
    if (liesIn(text, stretch.getBegin())) return stretch.getBegin();
  }
  return function.getLocation();
}

}  // namespace smemlint::lower
