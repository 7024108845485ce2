#pragma once

#include "command_line.h"
#include "compiler.h"
#include "order_guard.h"
#include "pch_action.h"
#include "scout.h"
#include "smemlint/frontend/parsed.h"
#include "smemlint/support/cache_entry.h"

namespace clang {
class CompilerInstance;
}

namespace smemlint::frontend {

/// The project's own headers that a file starts with, precompiled on top of the system's. That costs more
/// than to parse them, so it is done only for headers that have been met before and have not changed since.
class Preamble {
 public:
  /// `below` has the system's headers, and `identity` tells those from any others. It takes the longest of
  /// the leads that it can, or none.
  Preamble(const Options& options, const CommandLine& command, Bodies bodies, const LibraryOrder& order,
           Generated below, const std::string& identity, llvm::ArrayRef<Lead> leads);

  /// The bytes live as long as this object.
  [[nodiscard]] const Generated& generated() const { return generated_; }

  /// Has a compiler that has loaded it go on as if it had just read those headers.
  Inheritance resume(clang::CompilerInstance& compiler, Traces& traces, LibraryOrder& order) const;

 private:
  /// What the parse had learnt by the end of the headers.
  struct Notes {
    std::vector<Footprint::Fact> footprint;
    std::vector<std::string> files;  ///< The user's, by their canonical paths.
    Traces traces;
    PchAction::Contents contents;
    std::vector<std::string> confirmedLibraries;
    std::vector<std::uint64_t> unseenHeaders;
  };

  class Action;

  bool obtain(const Lead& lead, CacheEntry entry);
  void build(const Lead& lead);
  [[nodiscard]] bool readsUnsavedText(const Lead& lead) const;

  const Options& options_;
  const CommandLine& command_;
  Bodies bodies_;
  LibraryOrder order_;
  Generated generated_;
  const Lead* lead_ = nullptr;
  std::optional<CacheEntry> entry_;
  std::string fresh_;
  Notes notes_;
};

}  // namespace smemlint::frontend
