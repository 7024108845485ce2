#include <array>

#include "common.h"

namespace smemlint::rules {

std::span<const Rule* const> allRules() {
  static constexpr std::array kRules{&kExternSharedAlias, &kSharedRace,        &kDivergentBarrier,
                                     &kDuplicateShared,   &kWarpRace,          &kWarpMask,
                                     &kAsyncCopyRace,     &kBarrierDeadlock,   &kBarrierMisuse,
                                     &kMissingProxyFence, &kClusterExit,       &kLaunchSharedSize,
                                     &kSharedLimit,       &kSharedOutOfBounds, &kUninitializedShared,
                                     &kMisalignedShared,  &kSharedEscape,      &kBarrierAfterExit,
                                     &kGlobalRace,        &kBankConflict,      &kThreadPrivateShared,
                                     &kRedundantBarrier};
  return kRules;
}

const Rule* findRule(std::string_view id) {
  const auto found = std::ranges::find(allRules(), id, &Rule::id);
  return found != allRules().end() ? *found : nullptr;
}

}  // namespace smemlint::rules
