#pragma once

#include <cstdint>

#include "smemlint/exec/plan.h"
#include "smemlint/exec/thread_layout.h"
#include "smemlint/ir/address.h"

namespace smemlint::exec {

/// Addresses in the shared memory of a cluster. Each block's copy of an object has a number of its own after
/// those of the program, so that such an address still fits 32 bits. A plain one is in the block that uses
/// it.
class Peers {
 public:
  struct Place {
    ir::Address address;
    unsigned block = 0;  ///< One past the last of the run, if it lacks that block.
  };

  Peers(const ExecutionPlan& plan, const ThreadLayout& threadLayout)
      : threadLayout_(threadLayout), objects_(plan.usesCluster ? plan.program.shared.size() : 0) {}

  static bool haveRoom(const ExecutionPlan& plan, std::uint64_t blocks) {
    return plan.program.shared.size() * (blocks + 2) < UINT32_MAX / kSlot;
  }

  [[nodiscard]] Place locate(std::int64_t address, Thread user) const {
    Place place{ir::decode(address), threadLayout_.blockOf(user)};
    if (objects_ == 0 || place.address.space != ir::Space::Shared || place.address.object < objects_)
      return place;
    place.block = std::min(place.address.object / objects_ - 1, threadLayout_.blocks);
    place.address.object %= objects_;
    return place;
  }

  [[nodiscard]] bool isRemote(std::int64_t address, Thread user) const {
    return locate(address, user).block != threadLayout_.blockOf(user);
  }

  /// The same byte of another block, as a generic address or one in the shared window like the given one.
  [[nodiscard]] std::int64_t mapTo(std::int64_t address, std::int64_t block) const {
    if (objects_ == 0 || !threadLayout_.wholeBlock) return address;
    // The start of a matrix, which has lost its object, lies before the first.
    if (ir::decode(widen(address)).space != ir::Space::Shared) address += kSlot;
    const ir::Address given = ir::decode(widen(address));
    if (given.space != ir::Space::Shared) return address;
    const std::int64_t copy =
        1 + (block < 0 ? threadLayout_.blocks : std::min<std::int64_t>(block, threadLayout_.blocks));
    const std::int64_t object = copy * objects_ + given.object % objects_;
    return address + (object - given.object) * kSlot;
  }

  /// The generic address for one of either kind.
  static std::int64_t widen(std::int64_t address) {
    return ir::kSharedBase + static_cast<std::uint32_t>(address);
  }

 private:
  static constexpr std::int64_t kSlot = std::int64_t{1} << objectShift(ir::Space::Shared);

  const ThreadLayout& threadLayout_;
  std::uint32_t objects_;
};

}  // namespace smemlint::exec
