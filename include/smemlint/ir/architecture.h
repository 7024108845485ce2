#pragma once

#include <cstdint>
#include <string_view>

namespace smemlint {

inline constexpr unsigned kWarpSize = 32;
inline constexpr unsigned kWarpgroupSize = 128;
inline constexpr unsigned kMaxBlockSize = 1024;
inline constexpr unsigned kMaxBlockDepth = 64;  ///< The limit of blockDim.z.
inline constexpr std::uint64_t kKiB = 1024;
/// The shared memory that a block may use without opting in.
inline constexpr std::uint64_t kDefaultSharedLimit = 48 * kKiB;
/// An amount of shared memory, in bytes, that no launch can get.
inline constexpr std::int64_t kMoreThanAnyGpuHas = 256 * kKiB;

/// Shared-memory limits of one compute capability, in bytes.
struct Architecture {
  unsigned number = 0;  ///< 90 for sm_90.
  std::uint64_t perBlock = 0;
  std::uint64_t perMultiprocessor = 0;
  std::uint64_t reservedPerBlock = 0;
  std::uint64_t granule = 0;
  unsigned blocksPerMultiprocessor = 0;
  unsigned threadsPerMultiprocessor = 0;
  std::uint64_t staticLimit = kDefaultSharedLimit;

  /// Looks up a name such as sm_90a. An unlisted architecture gets the nearest earlier one's limits.
  static Architecture named(std::string_view name);
};

}  // namespace smemlint
