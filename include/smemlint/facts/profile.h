#pragma once

#include "smemlint/facts/banks.h"
#include "smemlint/facts/facts.h"

namespace smemlint::facts {

struct WarpAccess {
  Event firstLane;  ///< Lane 0's event, without an offset.
  WarpRequest request;
  std::size_t run = 0;
};

/// The bytes of the dynamic buffer that were accessed through one name.
struct DynamicBufferRange {
  std::uint32_t view = kNoView;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

struct ProfiledRun {
  LaunchDescription launchInfo;
  bool sizeKnown = false;  ///< The dynamic size depends on no assumption.
  std::vector<DynamicBufferRange> parts;
};

/// A kernel's shared access patterns, except for data-dependent addresses.
struct AccessProfile {
  std::vector<ProfiledRun> runs;  ///< The simulated runs, most typical launch first.
  /// A sample of each instruction's warp-wide accesses, including its worst bank conflict.
  std::vector<WarpAccess> accesses;
  /// Static arrays in which each thread uses only its own element.
  std::set<std::uint32_t> privateObjects;
};

}  // namespace smemlint::facts
