#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "smemlint/ir/location.h"

namespace smemlint {

/// A static variable, or a part of the dynamic buffer. Each kind has its own offset 0.
struct SharedRegion {
  std::string name;
  std::string function;  ///< The declaring function; empty at file scope.
  Location where;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  std::uint64_t padding = 0;
  unsigned conflictDegree = 1;
};

/// Static variables with disjoint live ranges.
struct DisjointLifetimeGroup {
  std::vector<std::uint32_t> variables;  ///< Indices into SharedFootprint::variables, the largest first.
  std::uint64_t saving = 0;              ///< Bytes saved by sharing one buffer.
};

struct DynamicUsage {
  enum class SizeSource : std::uint8_t {
    Launch,   ///< A launch gives this size.
    Assumed,  ///< The launch's size depends on assumed values.
    Touched,  ///< No size is known; this is the highest byte accessed.
  };

  std::uint64_t bytes = 0;
  SizeSource basis = SizeSource::Touched;
  std::vector<SharedRegion> parts;
};

/// How many blocks a multiprocessor holds, registers aside.
struct Occupancy {
  std::uint64_t blockThreads = 0;  ///< Threads per block; 0 if unknown.
  bool blockAssumed = false;
  std::uint64_t blocks = 0;
  std::uint64_t blocksByShared = 0;
  std::uint64_t blocksByThreads = 0;  ///< Capped by the architecture's block limit.
  std::uint64_t bytesToShed = 0;      ///< Shared bytes to free to fit one more block, or 0.
};

struct SharedFootprint {
  std::string architecture;
  std::vector<SharedRegion> variables;
  std::vector<DisjointLifetimeGroup> overlays;
  std::optional<DynamicUsage> dynamic;
  Occupancy occupancy;
};

}  // namespace smemlint
