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

/// Pointers to an error stay valid while instantiations add more.
using CompileErrors = std::deque<CompileError>;

/// The text that may read otherwise in the real build, for one reason.
struct ConditionalText {
  bool blocksProof = false;  ///< Else a proof is stated with the reason as a condition.
  std::string reason;
  /// Conditional groups, the files that they include, and uses of macros.
  std::vector<clang::SourceRange> text;
  std::vector<std::string> names;        ///< What any arm of those groups defines or declares.
  clang::SourceLocation skippedInclude;  ///< Of a group with an unread header, which could change anything.
};

/// What the preprocessor did in the user's files, and the syntax tree does not show.
struct PreprocessorRecord {
  std::vector<clang::SourceLocation> kernelMarks;  ///< Of each `__global__`, or of the macro that holds it.
  /// The conditional groups that host code sees otherwise, since they test `__CUDA_ARCH__`.
  std::vector<clang::SourceRange> deviceOnly;
  /// What other flags may change: each conditional group but the include guards, and each use of a macro that
  /// such a group or the command line defines.
  std::vector<clang::SourceRange> configurable;
  std::vector<clang::SourceRange> skipped;  ///< By any conditional.
  std::vector<ConditionalText> variants;
  std::vector<clang::SourceLocation> missingHeaders;
  std::vector<clang::FileID> files;
  std::vector<std::string> includedFiles;
  std::vector<CompileError>
      unavailableHeaders;  ///< Missing, or replaced by a stand-in; by the name in the #include.
  std::vector<std::string> spelledPaths;       ///< The names in an #include that are absolute.
  std::vector<std::string> deviceMacros;       ///< Defined in one of `deviceOnly`.
  std::vector<std::string> conditionalMacros;  ///< Defined in one of `configurable`.
};

/// What a parse has from the project's precompiled headers.
struct PreambleDeclarations {
  std::vector<clang::Decl*> declarations;  ///< At file scope.
  /// Of the instantiations, by their global ids: the order in which they were made. Clang loads them in any.
  std::unordered_map<std::uint64_t, std::size_t> ranks;
};

struct Workarounds;

/// A parsed file. Instantiating more templates may add errors.
struct Parsed {
  clang::ASTContext& context;
  clang::Sema& sema;
  CompileErrors& errors;
  const PreprocessorRecord& traces;
  const PreambleDeclarations& inherited;
  const Workarounds& workarounds;

  /// In their order. Of the file scope only the user's, since to load all that is precompiled would take
  /// long.
  [[nodiscard]] std::vector<const clang::Decl*> declarationsIn(const clang::DeclContext& scope) const;

  /// Those of a template, in the order in which they were made.
  [[nodiscard]] auto instancesOf(const auto& pattern) const {
    auto instances = llvm::to_vector(pattern.specializations());
    if (!inherited.ranks.empty())
      std::ranges::stable_sort(instances, {}, [&](const clang::Decl* instance) { return rankOf(*instance); });
    return instances;
  }
  [[nodiscard]] std::size_t rankOf(const clang::Decl& instance) const;
};

}  // namespace smemlint::parse
