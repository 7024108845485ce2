#pragma once

#include <clang/Basic/SourceLocation.h>

#include "smemlint/frontend/frontend.h"

namespace clang {
class ASTContext;
class Sema;
}  // namespace clang

namespace smemlint::frontend {

struct CompileError {
  clang::SourceLocation where;  ///< In a file, not in a macro.
  std::string text;
};

/// A parsed file. Instantiating more templates may add errors.
struct Parsed {
  clang::ASTContext& context;
  clang::Sema& sema;
  std::vector<CompileError>& errors;
};

/// Parses past errors and missing headers, and calls `use` while the AST is alive.
ParseReport parse(const Options& options, llvm::function_ref<void(const Parsed&)> use);

}  // namespace smemlint::frontend
