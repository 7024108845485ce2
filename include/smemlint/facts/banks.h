#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "smemlint/ir/architecture.h"

namespace smemlint::facts {

inline constexpr std::int32_t kBankBytes = 4;
inline constexpr std::int32_t kBanks = 32;
inline constexpr std::int32_t kIdleLane = -1;

struct WarpRequest {
  std::array<std::int32_t, kWarpSize> offsets{};  ///< By lane, in bytes.
  std::int32_t width = kBankBytes;                ///< Bytes per lane, at most 16.
  bool isLoad = true;

  bool operator==(const WarpRequest&) const = default;
};

struct BankConflict {
  unsigned degree = 1;              ///< The most distinct words requested of one bank.
  std::array<unsigned, 2> lanes{};  ///< Two conflicting lanes, if the degree is above 1.
};

BankConflict conflictOf(const WarpRequest& request);

struct RowPadding {
  std::int32_t rowBytes = 0;
  std::int32_t bytes = 0;
};

/// Moves a request's offsets into the padded array. Fails if the padding misaligns them.
std::optional<WarpRequest> padded(WarpRequest request, RowPadding padding);

}  // namespace smemlint::facts
