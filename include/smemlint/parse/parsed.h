#pragma once

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

namespace clang {
class ASTContext;
class Decl;
class DeclContext;
class Sema;
}  // namespace clang

namespace smemlint::parse {

struct CompileError {
  clang::SourceLocation where;  ///< In a file, not in a macro.
  std::string text;
};

/// A deque, so that pointers to errors stay valid while instantiations add more.
using CompileErrors = std::deque<CompileError>;

inline constexpr const char* kUnknownMacro = "?";

/// Source text that may preprocess differently in another build.
struct BuildDependentText {
  std::string arch;  ///< The other architecture; empty for the macros of the compilers themselves.
  /// The affected #if blocks, the files that they include, and macro uses.
  std::vector<clang::SourceRange> text;
  std::vector<clang::SourceRange> otherCode;  ///< The code in those blocks that the other build may compile.
  std::vector<clang::SourceRange> omittedCode;  ///< The rest of it.
  /// The macros that differ, each with its text in the other build: empty if undefined, or kUnknownMacro.
  std::vector<std::pair<std::string, std::string>> macros;
  clang::SourceLocation skippedInclude;  ///< An #if block with an #include that only the other build follows.
};

/// What the preprocessor did in the user's files, and the syntax tree does not show.
struct PreprocessorRecord {
  std::vector<clang::SourceLocation> kernelMarks;  ///< Each `__global__`, or the macro use that holds it.
  std::vector<clang::SourceLocation> includesOfMainFile;  ///< The `#` of each `#include` there.
  /// The conditional groups that test `__CUDA_ARCH__`, and so differ in host code.
  std::vector<clang::SourceRange> deviceOnly;
  /// Text that build flags can change: #if blocks (not include guards), and uses of macros from them or -D.
  std::vector<clang::SourceRange> configurable;
  std::vector<clang::SourceRange> skipped;  ///< Text that a conditional excluded.
  std::vector<BuildDependentText> variants;
  std::vector<clang::SourceLocation> missingHeaders;
  std::vector<clang::FileID> files;
  std::vector<std::string> includedFiles;
  std::vector<CompileError> unavailableHeaders;  ///< Headers that are missing or replaced by a stand-in.
  std::vector<std::string> spelledPaths;         ///< Absolute paths written in an #include.
  std::vector<std::string> deviceMacros;         ///< Macros defined under a test of `__CUDA_ARCH__`.
  std::vector<std::string> conditionalMacros;    ///< Macros defined under any #if but an include guard.
};

/// The declarations loaded from the project's precompiled headers.
struct PreambleDeclarations {
  std::vector<clang::Decl*> declarations;  ///< At file scope.
  /// The creation order of instantiations, by global id. Clang loads them in arbitrary order.
  std::unordered_map<std::uint64_t, std::size_t> ranks;
};

struct Workarounds;

/// A parsed file. Instantiating more templates may add errors.
struct ParsedFile {
  clang::ASTContext& context;
  clang::Sema& sema;
  CompileErrors& errors;
  const PreprocessorRecord& traces;
  const PreambleDeclarations& inherited;
  const Workarounds& workarounds;

  /// A scope's declarations in source order. At file scope, only the user's: loading the rest is slow.
  [[nodiscard]] std::vector<const clang::Decl*> declarationsIn(const clang::DeclContext& scope) const;

  /// A template's instantiations in creation order.
  [[nodiscard]] auto instancesOf(const auto& pattern) const {
    auto instances = llvm::to_vector(pattern.specializations());
    if (!inherited.ranks.empty())
      std::ranges::stable_sort(instances, {}, [&](const clang::Decl* instance) { return rankOf(*instance); });
    return instances;
  }
  [[nodiscard]] std::size_t rankOf(const clang::Decl& instance) const;
};

}  // namespace smemlint::parse
