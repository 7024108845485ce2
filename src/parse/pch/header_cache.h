#pragma once

#include <deque>
#include <set>

#include "../command_line.h"
#include "precompile.h"
#include "smemlint/support/cache_entry.h"

namespace smemlint::parse {

/// The precompiled headers for one parse, from the cache or made for it: the prelude, and on top of that the
/// libraries that the file includes. They are made without those of the user's flags that cannot bear on
/// them, so that many files share them.
class CachedHeaders {
 public:
  /// With no cache, it has none.
  CachedHeaders(const ParseOptions& options, const CommandLine& command,
                const std::set<std::string>& libraries);

  /// The bytes live as long as this object.
  [[nodiscard]] const PchFiles& generated() const { return generated_; }
  /// Tells them from all others.
  [[nodiscard]] std::string identity() const { return links_.empty() ? "" : links_.back().entry.digest(); }
  /// Null unless the libraries come ahead of the file.
  [[nodiscard]] const PchValidity* termsOfLibraries() const {
    return generated_.libraries.empty() ? nullptr : &links_.back().fresh.terms;
  }

 private:
  struct Link {
    CacheEntry entry;
    Precompiled fresh;
    std::string_view bytes;
  };

  /// False if it has learnt that more of the user's flags count.
  bool tryToChain();
  const Link& obtain(const std::string& key);
  bool heedFlags(const PchValidity& terms);
  [[nodiscard]] std::vector<std::string> settings() const;
  [[nodiscard]] bool hidesAny(const std::string& folder, const std::vector<std::string>& names) const;

  const ParseOptions& options_;
  const CommandLine& command_;
  const std::set<std::string>& libraries_;
  std::set<std::string> heeded_;  ///< The folders and macros of the user's flags that count.
  std::deque<Link> links_;
  PchFiles generated_;
};

}  // namespace smemlint::parse
