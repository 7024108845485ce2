#pragma once

#include "header_cache.h"
#include "preamble.h"

namespace smemlint::parse {

struct PchRequest {
  const ParseOptions& options;
  const CommandLine& command;
  BodiesToParse bodies = BodiesToParse::All;
  std::optional<std::set<std::string>> libraries;  ///< Headers to precompile; unset to detect them.
  bool allowsPreamble = true;
};

/// The chained PCHs of one parse: prelude.cuh, library headers, and the project headers that start the file.
struct PrecompiledHeaders {
  PrecompiledHeaders(const PchRequest& request, PrescanResult found);

  PreambleDeclarations resume(clang::CompilerInstance& compiler, PreprocessorRecord& record) {
    guardOrder(order, options, compiler.getPreprocessor());
    return preamble.resume(compiler, record, order);
  }

  const ParseOptions& options;
  PrescanResult includes;
  CachedHeaders system;
  IncludeOrderState order;
  Preamble preamble;
};

/// Makes a compiler load precompiled headers, which must outlive it. Null if none are available.
std::unique_ptr<PrecompiledHeaders> usePrecompiledHeaders(clang::CompilerInstance& compiler,
                                                          SourceFiles& files, const PchRequest& request);

}  // namespace smemlint::parse
