#pragma once

#include <compare>
#include <cstdint>

namespace smemlint {

inline constexpr std::uint32_t kMaxClusterSize = 16;

/// The shape of a block or a grid, or a position in one.
struct Dim3 {
  std::uint32_t x = 1;
  std::uint32_t y = 1;
  std::uint32_t z = 1;

  [[nodiscard]] std::uint64_t volume() const { return std::uint64_t{x} * y * z; }
  [[nodiscard]] std::uint32_t operator[](unsigned axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  auto operator<=>(const Dim3&) const = default;
};

}  // namespace smemlint
