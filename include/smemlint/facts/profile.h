#pragma once

#include "smemlint/facts/banks.h"
#include "smemlint/facts/facts.h"

namespace smemlint::facts {

struct WarpAccess {
  Event firstLane;  ///< Its offset is unset, since the request has one for each lane.
  WarpRequest request;
  std::size_t run = 0;  ///< Index into Profile::runs.
};

/// The bytes of the dynamic buffer that were accessed through one name.
struct DynamicPart {
  std::uint32_t view = kNoView;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

struct ProfiledRun {
  LaunchDescription launchInfo;
  bool sizeKnown = false;  ///< The launch's dynamic bytes rest on no assumed value.
  std::vector<DynamicPart> parts;
};

/// How a kernel uses shared memory, right or wrong. Addresses that come from buffer contents are left out.
struct Profile {
  std::vector<ProfiledRun> runs;  ///< The most ordinary first.
  /// For each instruction, a sample of its distinct requests that includes the one with the worst conflict.
  std::vector<WarpAccess> accesses;
  /// The static arrays in which every thread keeps to one element that no other thread touches.
  std::set<std::uint32_t> privateObjects;
};

}  // namespace smemlint::facts
