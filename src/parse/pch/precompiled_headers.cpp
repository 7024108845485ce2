#include "precompiled_headers.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/PreprocessorOptions.h>

namespace smemlint::parse {
namespace {

IncludeOrderState orderOf(const CachedHeaders& headers, const std::set<std::string>& libraries) {
  const PchDependencies* validity = headers.validityOfLibraries();
  if (validity == nullptr) return {};
  return {.validity = validity, .awaited = libraries, .unseen = {llvm::from_range, validity->headers}};
}

}  // namespace

PrecompiledHeaders::PrecompiledHeaders(const PchRequest& request, PrescanResult found)
    : options(request.options),
      includes(std::move(found)),
      system(options, request.command, includes.libraries),
      order(orderOf(system, includes.libraries)),
      preamble(options, request.command, request.bodies, order, system.generated(), system.identity(),
               system.generated().prelude.empty() ? llvm::ArrayRef<IncludePrefix>()
                                                  : llvm::ArrayRef(includes.prefixes)) {}

std::unique_ptr<PrecompiledHeaders> usePrecompiledHeaders(clang::CompilerInstance& compiler,
                                                          SourceFiles& files, const PchRequest& request) {
  if (request.options.cacheFolder.empty()) return nullptr;
  PrescanResult includes = prescanIncludes(compiler, request.options, request.command.cudaVersion);
  if (request.libraries) includes.libraries = *request.libraries;
  // Do not precompile the project's headers if there is an -include, which would have to be read before them.
  if (!request.allowsPreamble || request.command.inputs.size() > 1 || request.options.embedded)
    includes.prefixes.clear();
  auto headers = std::make_unique<PrecompiledHeaders>(request, std::move(includes));
  const PchFiles& generated = headers->preamble.generated();
  if (generated.prelude.empty()) return nullptr;
  files.add(generated);
  std::erase(compiler.getPreprocessorOpts().Includes, kPrelude);
  compiler.getPreprocessorOpts().ImplicitPCHInclude = generated.topmost();
  return headers;
}

}  // namespace smemlint::parse
