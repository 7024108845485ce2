#pragma once

#include "../command_line.h"
#include "include_prescan.h"
#include "order_guard.h"
#include "pch_action.h"
#include "smemlint/parse/compiler.h"
#include "smemlint/parse/parsed.h"
#include "smemlint/support/cache_entry.h"

namespace clang {
class CompilerInstance;
}

namespace smemlint::parse {

/// The project's own headers that a file starts with, precompiled on top of the system's. That costs more
/// than to parse them, so it is done only for headers that have been met before and have not changed since.
class Preamble {
 public:
  /// `below` has the system's headers, and `identity` tells those from any others. It takes the longest of
  /// the leads that it can, or none.
  Preamble(const ParseOptions& options, const CommandLine& command, Bodies bodies, const LibraryOrder& order,
           PchFiles below, const std::string& identity, llvm::ArrayRef<IncludePrefix> prefixes);

  /// The bytes live as long as this object.
  [[nodiscard]] const PchFiles& generated() const { return generated_; }

  /// Has a compiler that has loaded it go on as if it had just read those headers.
  PreambleDeclarations resume(clang::CompilerInstance& compiler, PreprocessorRecord& traces,
                              LibraryOrder& order) const;

 private:
  /// What the parse had learnt by the end of the headers.
  struct Notes {
    std::vector<FileDependencies::Fact> dependencies;
    std::vector<std::string> files;  ///< The user's, by their canonical paths.
    PreprocessorRecord traces;
    PchAction::Contents contents;
    std::vector<std::string> confirmedLibraries;
    std::vector<std::uint64_t> unseenHeaders;
  };

  class Action;

  bool obtain(const IncludePrefix& prefix, CacheEntry entry);
  void build(const IncludePrefix& prefix);
  [[nodiscard]] bool readsUnsavedText(const IncludePrefix& prefix) const;

  const ParseOptions& options_;
  const CommandLine& command_;
  Bodies bodies_;
  LibraryOrder order_;
  PchFiles generated_;
  const IncludePrefix* prefix_ = nullptr;
  std::optional<CacheEntry> entry_;
  std::string fresh_;
  Notes notes_;
};

}  // namespace smemlint::parse
