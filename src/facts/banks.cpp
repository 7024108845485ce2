#include "smemlint/facts/banks.h"

#include <algorithm>

namespace smemlint::facts {
namespace {

/// Whether every lane wants the same bytes as the lane whose number differs in the given bit.
bool isPairedBy(const WarpRequest& request, unsigned bit) {
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const std::int32_t own = request.offsets[lane];
    const std::int32_t partner = request.offsets[lane ^ bit];
    if (own != kIdleLane && partner != kIdleLane && own != partner) return false;
  }
  return true;
}

/// The banks deliver 128 bytes at a time, so wide accesses are served by halves or quarters of a warp. A load
/// whose lanes pair up needs only half of those bytes.
unsigned lanesServedTogether(const WarpRequest& request) {
  const unsigned lanes = kBanks * kBankBytes / std::max(request.width, kBankBytes);
  const bool paired = request.isLoad && (isPairedBy(request, 1) || isPairedBy(request, 2));
  return std::min(paired ? 2 * lanes : lanes, kWarpSize);
}

/// Checks only each lane's first word, which suffices because wide accesses are aligned.
BankConflict conflictAmong(const WarpRequest& request, unsigned first, unsigned last) {
  const auto wordOf = [&](unsigned lane) { return request.offsets[lane] / kBankBytes; };
  std::array<unsigned, kBanks> words{};
  std::array<std::array<unsigned, kWarpSize>, kBanks> askers{};
  for (unsigned lane = first; lane < last; ++lane) {
    if (request.offsets[lane] == kIdleLane) continue;
    const std::int32_t bank = wordOf(lane) % kBanks;
    const auto asksForTheSame = [&](unsigned other) { return wordOf(other) == wordOf(lane); };
    if (std::none_of(askers[bank].begin(), askers[bank].begin() + words[bank], asksForTheSame))
      askers[bank][words[bank]++] = lane;
  }
  const auto busiest = std::ranges::max_element(words) - words.begin();
  return {words[busiest], {askers[busiest][0], askers[busiest][1]}};
}

}  // namespace

BankConflict conflictOf(const WarpRequest& request) {
  const unsigned together = lanesServedTogether(request);
  BankConflict worst;
  for (unsigned first = 0; first < kWarpSize; first += together) {
    const BankConflict conflict = conflictAmong(request, first, first + together);
    if (conflict.degree > worst.degree) worst = conflict;
  }
  return worst;
}

std::optional<WarpRequest> padded(WarpRequest request, RowPadding padding) {
  if (padding.bytes % request.width != 0 || padding.rowBytes % request.width != 0) return std::nullopt;
  for (std::int32_t& offset : request.offsets) {
    if (offset != kIdleLane) offset += offset / padding.rowBytes * padding.bytes;
  }
  return request;
}

}  // namespace smemlint::facts
