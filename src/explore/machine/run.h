#pragma once

#include <llvm/ADT/MapVector.h>

#include <array>
#include <set>

#include "../inputs.h"
#include "smemlint/facts/facts.h"
#include "smemlint/ir/structure.h"

/// What goes into the machine and what comes out.
namespace smemlint::explore {

using ir::Pc;
using Thread = std::uint16_t;

/// A launch as host code made it, or as it is assumed.
struct Launch {
  std::array<Word, 3> grid{{{1}, {1}, {1}}};
  std::array<Word, 3> block{{{1}, {1}, {1}}};
  std::optional<Word> dynamicBytes;
  std::vector<Word> arguments;  ///< Empty if unknown.
  std::vector<ir::Type> argumentTypes;

  [[nodiscard]] Dim3 shape() const {
    return {static_cast<std::uint32_t>(block[0].bits), static_cast<std::uint32_t>(block[1].bits),
            static_cast<std::uint32_t>(block[2].bits)};
  }
  [[nodiscard]] Taint shapeTaint() const { return block[0].taint | block[1].taint | block[2].taint; }
};

/// A condition that did not come out as wanted.
struct Miss {
  Pc where = ir::kNoPc;
  double distance = 0;  ///< How far its operands are from doing so; 0 if it did.
  Taint taint = 0;
  Thread thread = 0;
  bool bounds = false;  ///< Not a condition but an access out of bounds.
  llvm::SmallVector<std::pair<std::int64_t, std::int64_t>, 2> comparisons;
};

/// A way out of a branch, to be taken in the given iteration of its loop or later.
struct Goal {
  Pc branch = ir::kNoPc;
  bool taken = true;
  std::uint32_t iteration = 0;

  auto operator<=>(const Goal&) const = default;
};

struct Observation {
  facts::Hazard hazard;
  Pc first = ir::kNoPc;
  Pc second = ir::kNoPc;
  Taint taint = 0;
  Taint addresses = 0;    ///< The part of `taint` that says where, rather than whether, the accesses happen.
  bool provided = false;  ///< The kernel's own tests provide for the case, so other values do not refute it.
  bool valuesUnknown = false;  ///< Two writes, which are harmless if they store the same.
};

/// How often control passed an instruction.
struct Coverage {
  std::uint32_t threads = 0;     ///< The most at once.
  std::uint32_t iterations = 0;  ///< Of a loop: the most in one go.
  Goal stay;                     ///< Of a loop: what would have kept it going when it last ended.
  std::array<bool, 2> ways{};    ///< Of a branch: whether it was found false, and true.
  std::array<Thread, 2> ends{};  ///< Of a branch: the first and the last thread that met it.
  std::uint64_t splitAt = 0;     ///< Of a branch: when it last sent threads both ways.
  bool splitWarp = false;        ///< Of a branch: whether it ever parted the lanes of a warp.
  bool strayed = false;          ///< Of an access: whether data ever put it out of bounds.
  Taint taint = 0;               ///< Of a condition or an address.
};

struct Run {
  using Key = std::tuple<std::uint8_t, Pc, Pc>;

  llvm::MapVector<Key, Observation> observations;
  std::vector<Coverage> coverage;
  std::vector<Miss>
      violations;  ///< Preconditions that failed, and accesses that assumed values put out of bounds.
  Miss goal{.distance = 1e300};
  std::vector<Launch> launches;
  std::set<std::uint32_t> reachedObjects;
  std::set<std::pair<std::uint32_t, std::uint32_t>> liveTogether;
  Dim3 blockIndex{0, 0, 0};
  Taint steering = 0;  ///< Of all conditions.
  Taint used = 0;      ///< Of all conditions and shared addresses.
  std::uint64_t work = 0;
  std::uint64_t results = 0;  ///< A digest of the stores to global memory.
  bool cutShort = false;
  bool brokenData = false;  ///< The made-up buffer contents failed an assertion.

  /// Adds an observation unless its kind and places are known; returns it either way, and whether it is new.
  std::pair<Observation&, bool> observe(facts::Hazard::Kind kind, Pc first, Pc second = ir::kNoPc) {
    const auto [entry, added] = observations.try_emplace({ir::mode(kind), first, second});
    if (added) entry->second = {.hazard = {.kind = kind}, .first = first, .second = second};
    return {entry->second, added};
  }
};

}  // namespace smemlint::explore
