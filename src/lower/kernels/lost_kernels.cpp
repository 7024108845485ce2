#include "lost_kernels.h"

#include <clang/AST/Attr.h>

#include "smemlint/parse/tokens.h"

namespace smemlint::lower {
namespace {

using namespace clang;

void findKernelMarks(const Parsed& parsed, const DeclContext& scope, const SourceMap& sources,
                     llvm::DenseSet<SourceLocation>& marks) {
  for (const Decl* declaration : parsed.declarationsIn(scope)) {
    if (sources.isSystem(declaration->getLocation())) continue;
    const FunctionDecl* function = declaration->getAsFunction();
    const auto* mark = function != nullptr ? function->getAttr<CUDAGlobalAttr>() : nullptr;
    if (mark != nullptr && function->doesThisDeclarationHaveABody())
      marks.insert(function->getASTContext().getSourceManager().getExpansionLoc(mark->getLocation()));
    if (function == nullptr && isa<DeclContext>(declaration))
      findKernelMarks(parsed, *cast<DeclContext>(declaration), sources, marks);
  }
}

}  // namespace

std::vector<LostKernel> findLostKernels(const Parsed& parsed, const SourceMap& sources) {
  if (parsed.errors.empty()) return {};
  llvm::DenseSet<SourceLocation> accounted;
  findKernelMarks(parsed, *parsed.context.getTranslationUnitDecl(), sources, accounted);
  std::vector<LostKernel> lost;
  for (const SourceLocation mark : parsed.traces.kernelMarks) {
    if (!accounted.insert(mark).second) continue;
    // The name stands before the last parenthesis that opens ahead of the body.
    LostKernel latest{.where = mark};
    LostKernel named = latest;
    int depth = 0;
    forEachToken(parsed.context, mark, [&](StringRef token, SourceLocation where) {
      if (depth == 0 && token == "{") lost.push_back(named);
      if (depth == 0 && token == "(") named = latest;
      if (depth == 0 && isName(token)) latest = {token.str(), where};
      depth += nesting(token);
      return token != "{" && token != ";";
    });
  }
  return lost;
}

bool mentionsDeviceCode(const Parsed& parsed) {
  constexpr std::array<StringRef, 7> kWords{"__global__", "__device__", "__shared__", "__syncthreads",
                                            "threadIdx",  "blockIdx",   "<<<"};
  bool found = !parsed.traces.kernelMarks.empty();
  for (const FileID file : parsed.traces.files) {
    forEachToken(parsed.context, parsed.context.getSourceManager().getLocForStartOfFile(file),
                 [&](StringRef token, SourceLocation) {
                   return !(found = found || llvm::is_contained(kWords, token));
                 });
  }
  return found;
}

}  // namespace smemlint::lower
