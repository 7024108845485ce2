#pragma once

#include <clang/Basic/SourceLocation.h>

#include <string>
#include <vector>

namespace clang {
class ASTContext;
class Sema;
}  // namespace clang

namespace smemlint::frontend {

struct CompileError {
  clang::SourceLocation where;  ///< In a file, not in a macro.
  std::string text;
};

/// What the preprocessor did in the user's files, and the syntax tree does not show.
struct Traces {
  std::vector<clang::SourceLocation> kernelMarks;  ///< Of each `__global__`, or of the macro that holds it.
  /// The conditional groups that host code sees otherwise, since they test `__CUDA_ARCH__`.
  std::vector<clang::SourceRange> deviceOnly;
  /// What other flags may change: each conditional group but the include guards, and each use of a macro that
  /// such a group or the command line defines.
  std::vector<clang::SourceRange> configurable;
  std::vector<clang::SourceRange> skipped;        ///< By any conditional.
  std::vector<clang::SourceLocation> clangTests;  ///< Of `__clang__`, which nvcc's usual host compilers lack.
  std::vector<clang::SourceLocation> missingHeaders;
  /// Of the macros that the user's files define: the place of the use, and that of the definition.
  std::vector<std::pair<clang::SourceLocation, clang::SourceLocation>> macroUses;
  std::vector<clang::FileID> files;
};

/// A parsed file. Instantiating more templates may add errors.
struct Parsed {
  clang::ASTContext& context;
  clang::Sema& sema;
  std::vector<CompileError>& errors;
  const Traces& traces;
};

}  // namespace smemlint::frontend
