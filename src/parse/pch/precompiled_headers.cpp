#include "precompiled_headers.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/PreprocessorOptions.h>

#include "header_cache.h"
#include "preamble.h"

namespace smemlint::parse {
namespace {

LibraryOrder orderOf(const CachedHeaders& headers, const std::set<std::string>& libraries) {
  const PchValidity* validity = headers.termsOfLibraries();
  if (validity == nullptr) return {};
  return {.terms = validity, .awaited = libraries, .unseen = {llvm::from_range, validity->headers}};
}

class ChainedHeaders final : public PrecompiledHeaders {
 public:
  ChainedHeaders(const PchRequest& request, PrescanResult includes)
      : options_(request.options),
        includes_(std::move(includes)),
        system_(options_, request.command, includes_.libraries),
        order_(orderOf(system_, includes_.libraries)),
        preamble_(options_, request.command, request.bodies, order_, system_.generated(), system_.identity(),
                  system_.generated().prelude.empty() ? llvm::ArrayRef<IncludePrefix>()
                                                      : llvm::ArrayRef(includes_.prefixes)) {}

  [[nodiscard]] const PchFiles& files() const { return preamble_.generated(); }

  PreambleDeclarations resume(clang::CompilerInstance& compiler, PreprocessorRecord& record) override {
    guardOrder(order_, options_, compiler.getPreprocessor());
    return preamble_.resume(compiler, record, order_);
  }

  [[nodiscard]] bool conflict() const override { return order_.broken; }
  [[nodiscard]] bool areAhead() const override { return !order_.awaited.empty(); }
  [[nodiscard]] const std::set<std::string>& harmlessLibraries() const override { return order_.confirmed; }

 private:
  const ParseOptions& options_;
  PrescanResult includes_;
  CachedHeaders system_;
  LibraryOrder order_;
  Preamble preamble_;
};

}  // namespace

std::unique_ptr<PrecompiledHeaders> usePrecompiledHeaders(clang::CompilerInstance& compiler,
                                                          SourceFiles& files, const PchRequest& request) {
  if (request.options.cacheFolder.empty()) return nullptr;
  PrescanResult includes = prescanIncludes(compiler, request.options, request.command.cudaVersion);
  if (request.libraries) includes.libraries = *request.libraries;
  // A forced include would come before the project's headers.
  if (!request.allowsPreamble || request.command.inputs.size() > 1 || request.options.embedded)
    includes.prefixes.clear();
  auto headers = std::make_unique<ChainedHeaders>(request, std::move(includes));
  if (headers->files().prelude.empty()) return nullptr;
  files.add(headers->files());
  std::erase(compiler.getPreprocessorOpts().Includes, kPrelude);
  compiler.getPreprocessorOpts().ImplicitPCHInclude = headers->files().topmost();
  return headers;
}

}  // namespace smemlint::parse
