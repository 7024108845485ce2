#pragma once

#include <cstdint>
#include <string_view>

namespace smemlint::facts {

/// `first`, `second` and the other names are members of the Hazard.
enum class HazardKind : std::uint8_t {
  Race,              ///< `first` and `second` are not ordered.
  Overwritten,       ///< `second` overwrote the live value that `first` wrote through an aliasing array.
  CrossRead,         ///< `second` read, through another extern array, what `first` wrote.
  Divergence,        ///< `first` waits at a barrier; `second` is at another one, or has no site and is done.
  EarlyExit,         ///< `first` waits at a barrier; `second` has returned.
  OutOfBounds,       ///< `first` lies outside a static object.
  BeyondLaunch,      ///< `first` lies past the launch's dynamic size; `extent` bytes are needed.
  Uninitialized,     ///< `first` reads what nothing wrote, and the value reaches a result.
  Misaligned,        ///< `first` breaks the alignment of its type, or is a bulk copy of `extent` odd bytes.
  Escape,            ///< `first` stores the address of its object in global memory.
  GlobalRace,        ///< A race on global memory within a block.
  GridRace,          ///< A race on global memory between blocks.
  Deadlock,          ///< `first` waits forever; `second`, if it has a site, waits elsewhere.
  BarrierMisuse,     ///< `first` uses a barrier; `second`, if it has a site, sets it up or uses it too.
  Unfenced,          ///< `second` reads asynchronously what `first` stored, with no proxy fence.
  PeerNotStarted,    ///< `first` accesses a block that may not have started.
  PeerAbsent,        ///< `first` accesses a block outside its cluster of `extent`.
  PeerOutOfReach,    ///< `first` accesses another block with a block-local instruction.
  PeerGone,          ///< `first` accesses a block that may have exited, at `second`.
  OutsideMask,       ///< `first` calls a warp collective, and is among `lanes`, which `mask` leaves out.
  LanesNeverCome,    ///< `first` waits at a collective for `lanes`; `second` waits elsewhere.
  AbsentSource,      ///< `first` uses a value shuffled from the inactive lane `second`.
  PartialWarp,       ///< `first` runs a warp-wide instruction without `lanes`.
  PartialWarpgroup,  ///< `first` runs a warpgroup instruction with threads missing.
  BrokenAssertion,   ///< The launch makes `first` fail an assertion, whatever the inputs.
};

enum HazardTrait : std::uint8_t {
  kContradictsProof = 1,
  kOnGlobalMemory = 2,
  kAboutSize = 4,  ///< The hazard means that some size is too small.
  kAboutMask = 8,
  kLacksThreads = 16,      ///< An instruction lacks a part of its warp or warpgroup.
  kAlwaysTwoThreads = 32,  ///< `second` names a thread even if it has no site.
};

struct HazardTraits {
  unsigned flags = 0;
  std::string_view obstacle;  ///< The reason shown if this kind of hazard prevents a proof.
};

constexpr HazardTraits traitsOf(HazardKind kind) {
  using enum HazardKind;
  constexpr unsigned kMaskFault = kContradictsProof | kAboutMask;
  switch (kind) {
    case Race: return {kContradictsProof, "a race"};
    case Divergence: return {kContradictsProof | kAlwaysTwoThreads, "a divergent barrier"};
    case OutOfBounds:
    case BeyondLaunch: return {kAboutSize, "an index out of bounds"};
    case BrokenAssertion: return {kContradictsProof, "a failed assertion"};
    case Uninitialized: return {kAboutSize};
    case GlobalRace:
    case GridRace: return {kOnGlobalMemory};
    case Deadlock:
    case BarrierMisuse:
    case Unfenced:
    case PeerNotStarted:
    case PeerAbsent:
    case PeerOutOfReach:
    case PeerGone: return {kContradictsProof, "a fault of synchronisation"};
    case OutsideMask:
    case LanesNeverCome: return {kMaskFault, "a wrong mask"};
    case AbsentSource: return {kMaskFault | kAlwaysTwoThreads, "a wrong mask"};
    case PartialWarp:
    case PartialWarpgroup:
      return {kMaskFault | kLacksThreads, "an instruction that lacks some of its threads"};
    case Overwritten:
    case CrossRead:
    case EarlyExit:
    case Misaligned:
    case Escape: break;
  }
  return {};
}

}  // namespace smemlint::facts
