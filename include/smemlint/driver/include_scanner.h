#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace smemlint::driver {

/// Guesses what a file includes from its #include lines, at a tiny part of the cost of preprocessing it.
/// Conditions are ignored, so the parse must confirm the guess.
class IncludeScanner {
 public:
  /// Canonical paths of the files that `file` includes, directly or not.
  std::set<std::string> reachableFrom(const std::string& file, std::span<const std::string> directories);

 private:
  /// The canonical path of the file of that name in the directory, or an empty string.
  const std::string& lookUp(std::string_view name, std::string_view directory);
  const std::vector<std::string>& namesIncludedBy(const std::string& file);

  std::map<std::string, std::vector<std::string>> names_;
  std::map<std::string, std::string> found_;
};

}  // namespace smemlint::driver
