#pragma once

#include "smemlint/parse/compiler.h"

namespace smemlint::parse {

/// Some of the #include lines that a file starts with.
struct IncludePrefix {
  std::string text;                              ///< The #include lines, concatenated.
  std::map<unsigned, unsigned> starts;           ///< Maps line starts in `text` to file offsets.
  std::map<std::string, std::uint64_t> digests;  ///< Hashes of the included user files, by canonical path.

  [[nodiscard]] int offsetInFile(unsigned offset) const {
    const auto [inText, inFile] = *std::prev(starts.upper_bound(offset));
    return static_cast<int>(inFile + offset - inText);
  }
};

struct PrescanResult {
  /// The large system headers that the file includes and that can be precompiled and read before it.
  std::set<std::string> libraries;
  std::vector<IncludePrefix> prefixes;  ///< Ever longer runs of leading #include lines to precompile.
};

/// Preprocesses the user's files without system headers. The real parse must confirm the result.
PrescanResult prescanIncludes(clang::CompilerInstance& compiler, const ParseOptions& options,
                              unsigned cudaVersion);

}  // namespace smemlint::parse
