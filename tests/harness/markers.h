#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "harness/workspace.h"

namespace smemlint::test {

/// A test program and what its comments say the report must be. docs/testing.md describes the markers.
class MarkedProgram {
 public:
  explicit MarkedProgram(std::string_view text);

  /// The program without its markers, line for line.
  [[nodiscard]] const std::string& source() const { return source_; }
  [[nodiscard]] const Strings& arguments() const { return arguments_; }

  /// How a JSON report on the program, saved as `file`, departs from the markers.
  [[nodiscard]] Strings mismatches(const Json& report, const std::string& file) const;

 private:
  using LinesByMarker = std::map<std::string, std::set<std::int64_t>>;

  [[nodiscard]] Strings findingMismatches(const Json& report, const std::string& file) const;
  [[nodiscard]] Strings kernelMismatches(const Json& report) const;

  std::string source_;
  Strings arguments_;
  LinesByMarker alarms_;
  LinesByMarker notes_;
  Strings skipReasons_;
};

}  // namespace smemlint::test
