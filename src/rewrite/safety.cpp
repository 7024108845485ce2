#include <llvm/Support/Path.h>

#include "fixes.h"
#include "smemlint/lower/variation.h"

namespace smemlint::rewrite {
namespace {

using namespace clang;
using Functions = llvm::SetVector<const FunctionDecl*>;

lower::ChangeImpactAnalysis variationOfBuilds(const KernelAstIndex& syntax) {
  return {syntax.ast.getSourceManager(), syntax.graph.traces().configurable};
}

bool isNamedInOtherBuilds(const KernelAstIndex& syntax, const FunctionDecl& function) {
  return syntax.graph.isNamedInSkippedText(function.getNameAsString());
}

/// Whether a header declares the function, even a header that is checked as the main file.
bool isVisibleToOtherFiles(const KernelAstIndex& syntax, const FunctionDecl& function) {
  const SourceManager& sources = syntax.ast.getSourceManager();
  return llvm::any_of(function.redecls(), [&](const FunctionDecl* declaration) {
    const SourceLocation where = sources.getExpansionLoc(declaration->getLocation());
    return !sources.isInMainFile(where) ||
           !llvm::is_contained({".cu", ".cc", ".cpp", ".cxx"},
                               llvm::sys::path::extension(sources.getFilename(where)));
  });
}

Functions instancesOf(const KernelAstIndex& syntax, const FunctionDecl& function) {
  Functions instances;
  for (const FunctionDecl* other : syntax.graph.functions()) {
    if (other->getLocation() == function.getLocation()) instances.insert(other);
  }
  return instances;
}

Functions withCallers(const KernelAstIndex& syntax, const FunctionDecl& function) {
  Functions all;
  all.insert(&function);
  for (std::size_t next = 0; next < all.size(); ++next) all.insert_range(syntax.graph.callers(all[next]));
  return all;
}

/// Whether the kernel and its callees compile to the same code in every build.
bool hasOneForm(const KernelAstIndex& syntax) {
  lower::ChangeImpactAnalysis variation = variationOfBuilds(syntax);
  const auto varies = [&](const FunctionDecl* function) { return variation.affects(*function); };
  if (llvm::any_of(syntax.deviceFunctions, varies)) return false;
  return !syntax.kernel.isTemplateInstantiation() ||
         (instancesOf(syntax, syntax.kernel).size() == 1 && !isVisibleToOtherFiles(syntax, syntax.kernel) &&
          hasSameLaunchesInEveryBuild(syntax));
}

/// Whether every call chain to the function, in any file and build, starts in the kernel.
bool isCalledOnlyByKernel(const KernelAstIndex& syntax, const FunctionDecl& function) {
  Functions way = instancesOf(syntax, function);
  way.insert(&function);
  for (std::size_t next = 0; next < way.size(); ++next) {
    const FunctionDecl& step = *way[next];
    if (&step == &syntax.kernel) continue;
    // Nothing outside a function can name its lambdas.
    const bool isLocal = step.getParentFunctionOrMethod() != nullptr;
    if (!syntax.deviceFunctions.contains(&step) || syntax.graph.isAddressTaken(&step) ||
        (!isLocal && (isVisibleToOtherFiles(syntax, step) || isNamedInOtherBuilds(syntax, step))))
      return false;
    way.insert_range(syntax.graph.callers(&step));
  }
  return true;
}

}  // namespace

bool isOnlyInThisKernel(const KernelAstIndex& syntax, const Stmt& node) {
  return isKernel(syntax.kernel) && hasOneForm(syntax) &&
         isCalledOnlyByKernel(syntax, syntax.functionOf(node));
}

bool hasSameLaunchesInEveryBuild(const KernelAstIndex& syntax) {
  lower::ChangeImpactAnalysis variation = variationOfBuilds(syntax);
  return llvm::none_of(withCallers(syntax, syntax.kernel), [&](const FunctionDecl* function) {
    return variation.affects(*function) || isNamedInOtherBuilds(syntax, *function);
  });
}

}  // namespace smemlint::rewrite
