#pragma once

#include <map>
#include <set>
#include <string>

#include "smemlint/parse/compiler.h"

namespace smemlint::parse {

/// Some of the #include lines that a file starts with.
struct IncludePrefix {
  std::string text;                     ///< Without what lies between them.
  std::map<unsigned, unsigned> starts;  ///< Of each, by its offset in `text`: that in the file.
  std::map<std::string, std::uint64_t>
      digests;  ///< Of the user's files that they lead to, by canonical path.

  [[nodiscard]] int offsetInFile(unsigned offset) const {
    const auto [inText, inFile] = *std::prev(starts.upper_bound(offset));
    return static_cast<int>(inFile + offset - inText);
  }
};

/// What is worth precompiling for a file.
struct PrescanResult {
  /// The large libraries of the system that it includes, and that may come in any order among themselves.
  std::set<std::string> libraries;
  std::vector<IncludePrefix> prefixes;  ///< Each leads to much more of the user's text than the one before.
};

/// Follows the directives of the user's files, before a compiler starts to parse. It reads no system header,
/// so the parse must confirm what it finds.
PrescanResult prescanIncludes(clang::CompilerInstance& compiler, const ParseOptions& options,
                              unsigned cudaVersion);

}  // namespace smemlint::parse
