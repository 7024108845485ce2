#include "smemlint/rules/table.h"
#include "common.h"

namespace smemlint::rules {

std::span<const Rule* const> allRules() {
  static constexpr std::array kRules{&kExternSharedAlias,   &kSharedRace,        &kDivergentBarrier,
                                     &kDuplicateShared,     &kWarpRace,          &kWarpMask,
                                     &kAsyncCopyRace,       &kBarrierDeadlock,   &kBarrierMisuse,
                                     &kMissingProxyFence,   &kClusterExit,       &kLaunchSharedSize,
                                     &kSharedLimit,         &kSharedOutOfBounds, &kUninitializedShared,
                                     &kMisalignedShared,    &kSharedEscape,      &kBarrierAfterExit,
                                     &kBrokenAssertion,     &kGlobalRace,        &kBankConflict,
                                     &kThreadPrivateShared, &kRedundantBarrier};
  return kRules;
}

}  // namespace smemlint::rules
