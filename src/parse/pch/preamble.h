#pragma once

#include "../command_line.h"
#include "include_prescan.h"
#include "order_guard.h"
#include "pch_action.h"
#include "smemlint/parse/parsed.h"
#include "smemlint/support/cache_entry.h"

namespace smemlint::parse {

/// The project headers that a file starts with, precompiled on top of the system's. Precompiling costs more
/// than parsing, so it is done only for headers seen before and unchanged.
class Preamble {
 public:
  /// Precompiles the longest usable of `prefixes`, on top of the system PCHs `below`, whose digest is
  /// `identity`.
  Preamble(const ParseOptions& options, const CommandLine& command, BodiesToParse bodies,
           const IncludeOrderState& order, PchFiles below, const std::string& identity,
           llvm::ArrayRef<IncludePrefix> prefixes);

  [[nodiscard]] const PchFiles& generated() const { return generated_; }

  /// Restores the state that parsing the headers would have left, in a compiler that loaded the preamble.
  PreambleDeclarations resume(clang::CompilerInstance& compiler, PreprocessorRecord& record,
                              IncludeOrderState& order) const;

 private:
  /// The parse state at the end of the headers.
  struct SavedState {
    std::vector<FileDependencies::RecordedAnswer> dependencies;
    std::vector<std::string> files;  ///< Canonical paths of the user files.
    PreprocessorRecord record;
    PchAction::DeclarationIds contents;
    std::vector<std::string> confirmedLibraries;
    std::vector<std::uint64_t> unseenHeaders;
  };

  class Action;

  bool obtain(const IncludePrefix& prefix, CacheEntry entry);
  void build(const IncludePrefix& prefix);
  [[nodiscard]] bool readsUnsavedText(const IncludePrefix& prefix) const;

  const ParseOptions& options_;
  const CommandLine& command_;
  BodiesToParse bodies_;
  IncludeOrderState order_;
  PchFiles generated_;
  const IncludePrefix* prefix_ = nullptr;
  std::optional<CacheEntry> entry_;
  std::string fresh_;
  SavedState state_;
};

}  // namespace smemlint::parse
