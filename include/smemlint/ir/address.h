#pragma once

#include <cstdint>

/// Every object has a made-up but concrete address, so that casts, offsets and alignment are plain
/// arithmetic. The top byte holds the space. Objects lie far apart, and an address belongs to the nearest
/// one. As on the GPU, the low 32 bits of a shared address are its address in the shared window.
namespace smemlint::ir {

enum class Space : std::uint8_t { None, Shared, Variable, Unknown };

struct Address {
  Space space = Space::None;
  std::uint32_t object = 0;  ///< Index into Program::shared or Program::variables.
  std::int64_t offset = 0;
};

inline constexpr unsigned kSpaceShift = 56;
inline constexpr std::int64_t kSharedBase = std::int64_t{1} << kSpaceShift;
inline constexpr std::uint32_t kMaxSharedObjects = 500;

constexpr unsigned objectShift(Space space) { return space == Space::Shared ? 22 : 32; }

constexpr std::int64_t addressOf(Space space, std::uint32_t object) {
  return (static_cast<std::int64_t>(space) << kSpaceShift) +
         ((std::int64_t{object} + 1) << objectShift(space));
}

constexpr Address decode(std::int64_t address) {
  const std::int64_t top = address >> kSpaceShift;
  if (top < 1 || top > 3) return {};
  const auto space = static_cast<Space>(top);
  const unsigned shift = objectShift(space);
  const std::int64_t within = address - (top << kSpaceShift);
  const std::int64_t slot = (within + (std::int64_t{1} << (shift - 1))) >> shift;
  if (slot == 0 || slot > UINT32_MAX) return {};
  return {space, static_cast<std::uint32_t>(slot - 1), within - (slot << shift)};
}

/// Whether an address is derived from a shared address, even if far out of bounds.
constexpr bool stemsFromShared(std::int64_t address) {
  return static_cast<std::uint64_t>(address) - kSharedBase / 2 < static_cast<std::uint64_t>(kSharedBase);
}

/// A shared address's offset from an object. It wraps at 32 bits as on the GPU, so index ~0u means -1.
constexpr std::int64_t offsetFrom(std::uint32_t object, std::int64_t address) {
  return static_cast<std::int32_t>(address - addressOf(Space::Shared, object));
}

}  // namespace smemlint::ir
