#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "smemlint/ir/architecture.h"

/// How the banks of shared memory serve one instruction of one warp.
namespace smemlint::facts {

inline constexpr std::int32_t kBankBytes = 4;
inline constexpr std::int32_t kBanks = 32;
inline constexpr std::int32_t kIdleLane = -1;

struct WarpRequest {
  std::array<std::int32_t, kWarpSize> offsets{};  ///< By lane, in bytes.
  std::int32_t width = kBankBytes;                ///< The bytes that each lane moves at once; at most 16.
  bool isLoad = true;

  bool operator==(const WarpRequest&) const = default;
};

struct BankConflict {
  unsigned degree = 1;              ///< The most words that one bank is asked for at once.
  std::array<unsigned, 2> lanes{};  ///< Two lanes that ask for them, if the degree is above 1.
};

BankConflict conflictOf(const WarpRequest& request);

/// Unused bytes after each row of an array.
struct Padding {
  std::int32_t rowBytes = 0;
  std::int32_t bytes = 0;
};

/// The request for the same elements in the padded array, unless that would misalign it.
std::optional<WarpRequest> padded(WarpRequest request, Padding padding);

}  // namespace smemlint::facts
