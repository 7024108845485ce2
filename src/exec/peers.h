#pragma once

#include "smemlint/exec/plan.h"
#include "smemlint/exec/thread_layout.h"
#include "smemlint/ir/address.h"

namespace smemlint::exec {

/// Encodes addresses in a cluster's distributed shared memory. Each block's copy of an object gets an extra
/// object number, so the address still fits 32 bits. An ordinary address means the accessing block.
class PeerAddresses {
 public:
  struct PeerLocation {
    ir::Address address;
    unsigned block = 0;  ///< Equals the number of blocks if the run lacks the block.
  };

  PeerAddresses(const ExecutionPlan& plan, const ThreadLayout& layout)
      : layout_(layout), objects_(plan.usesCluster ? plan.program.shared.size() : 0) {}

  static bool haveRoom(const ExecutionPlan& plan, std::uint64_t blocks) {
    return plan.program.shared.size() * (blocks + 2) < UINT32_MAX / kSlot;
  }

  [[nodiscard]] PeerLocation locate(std::int64_t address, Thread user) const {
    PeerLocation place{ir::decode(address), layout_.blockOf(user)};
    if (objects_ == 0 || place.address.space != ir::Space::Shared || place.address.object < objects_)
      return place;
    place.block = std::min(place.address.object / objects_ - 1, layout_.blocks);
    place.address.object %= objects_;
    return place;
  }

  [[nodiscard]] bool isRemote(std::int64_t address, Thread user) const {
    return locate(address, user).block != layout_.blockOf(user);
  }

  /// Maps an address to the same byte in another block, as `mapa` does.
  [[nodiscard]] std::int64_t mapTo(std::int64_t address, std::int64_t block) const {
    if (objects_ == 0 || !layout_.wholeBlock) return address;
    // A matrix descriptor's address has no object bits, so move it to the first object.
    if (ir::decode(widen(address)).space != ir::Space::Shared) address += kSlot;
    const ir::Address given = ir::decode(widen(address));
    if (given.space != ir::Space::Shared) return address;
    const std::int64_t copy =
        1 + (block < 0 ? layout_.blocks : std::min<std::int64_t>(block, layout_.blocks));
    const std::int64_t object = copy * objects_ + given.object % objects_;
    return address + (object - given.object) * kSlot;
  }

  /// Converts a 32-bit shared address to a generic one; a generic shared address is unchanged.
  static std::int64_t widen(std::int64_t address) {
    return ir::kSharedBase + static_cast<std::uint32_t>(address);
  }

 private:
  static constexpr std::int64_t kSlot = std::int64_t{1} << objectShift(ir::Space::Shared);

  const ThreadLayout& layout_;
  std::uint32_t objects_;
};

}  // namespace smemlint::exec
