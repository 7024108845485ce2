#pragma once

#include <deque>

#include "../command_line.h"
#include "precompile.h"
#include "smemlint/support/cache_entry.h"

namespace smemlint::parse {

/// Loads or builds the PCHs of prelude.cuh and of library headers. Omits flags that cannot affect them, so
/// that more files share them.
class CachedHeaders {
 public:
  CachedHeaders(const ParseOptions& options, const CommandLine& command,
                const std::set<std::string>& libraries);

  /// The headers' bytes live as long as this object.
  [[nodiscard]] const PchFiles& generated() const { return generated_; }
  [[nodiscard]] std::string identity() const { return links_.empty() ? "" : links_.back().entry.digest(); }
  /// Null if no library is precompiled.
  [[nodiscard]] const PchDependencies* validityOfLibraries() const {
    return generated_.libraries.empty() ? nullptr : &links_.back().fresh.validity;
  }

 private:
  struct CachedPch {
    CacheEntry entry;
    BuiltPch fresh;
    std::string_view bytes;
  };

  /// Loads or builds the prelude's PCH, then the libraries'. False if an omitted flag matters: call it again.
  bool tryToChain();
  const CachedPch& obtain(const std::string& key);
  bool heedFlags(const PchDependencies& validity);
  [[nodiscard]] std::vector<std::string> settings() const;
  [[nodiscard]] bool hidesAny(const std::string& folder, const std::vector<std::string>& names) const;

  const ParseOptions& options_;
  const CommandLine& command_;
  const std::set<std::string>& libraries_;
  std::set<std::string> heeded_;  ///< The folders and macros whose flags affect the headers.
  std::deque<CachedPch> links_;
  PchFiles generated_;
};

}  // namespace smemlint::parse
