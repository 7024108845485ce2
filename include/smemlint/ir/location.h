#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace smemlint {

/// A range of source text. Lines and columns start at 1, columns count bytes, and the end is exclusive.
struct Location {
  std::string file;  ///< An absolute path.
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::uint32_t endLine = 0;
  std::uint32_t endColumn = 0;

  [[nodiscard]] bool valid() const { return line != 0; }
  [[nodiscard]] bool startsOnLineOf(const Location& other) const {
    return line == other.line && file == other.file;
  }
  auto operator<=>(const Location&) const = default;
};

}  // namespace smemlint
