#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "smemlint/support/sources.h"

namespace smemlint::driver {

/// What a file seems to include, directly or not.
struct Includes {
  std::set<std::string> files;    ///< Canonical.
  std::set<std::string> unfound;  ///< The names that lead to no file.

  /// Whether it is one of the files, or one of the unfound names could mean it.
  [[nodiscard]] bool mayHold(std::string_view file) const;
};

/// Guesses what a file includes from its #include lines, at a tiny part of the cost of preprocessing it.
/// Conditions are ignored, so the parse must confirm the guess.
class IncludeScanner {
 public:
  explicit IncludeScanner(const Texts& unsaved) : unsaved_(unsaved) {}

  /// `flags` are in Clang's spelling.
  Includes scan(const std::string& file, std::span<const std::string> flags);

 private:
  /// The canonical path of the file of that name in the directory, or an empty string.
  const std::string& lookUp(std::string_view name, std::string_view directory);
  const std::vector<std::string>& namesIncludedBy(const std::string& file);

  const Texts& unsaved_;
  std::map<std::string, std::vector<std::string>> names_;
  std::map<std::string, std::string> found_;
};

}  // namespace smemlint::driver
