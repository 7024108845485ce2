#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "smemlint/ir/location.h"

/// Where a kernel's shared memory goes, as plain data for the reports.
namespace smemlint {

/// A static variable, or a part of the dynamic buffer. Offsets count from the start of their own kind.
struct Region {
  std::string name;
  std::string function;  ///< That declares it; empty at file scope.
  Location where;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  std::uint64_t padding = 0;    ///< Unused bytes after it.
  unsigned conflictDegree = 1;  ///< Of its worst bank conflict.
};

/// Static variables of which no two hold a value at the same time.
struct Overlay {
  std::vector<std::uint32_t> variables;  ///< Indices into Usage::variables, the largest first.
  std::uint64_t saving = 0;              ///< If one buffer served them all.
};

struct DynamicUsage {
  enum class Basis : std::uint8_t {
    Launch,   ///< A launch gives this size.
    Assumed,  ///< A launch gives it for assumed values.
    Touched,  ///< No size is in sight, so this is how far the accesses went.
  };

  std::uint64_t bytes = 0;
  Basis basis = Basis::Touched;
  std::vector<Region> parts;
};

/// How many blocks a multiprocessor holds, registers aside.
struct Occupancy {
  std::uint64_t blockThreads = 0;  ///< 0 if unknown.
  bool blockAssumed = false;
  std::uint64_t blocks = 0;
  std::uint64_t blocksByShared = 0;
  std::uint64_t blocksByThreads = 0;  ///< Never more than the architecture's limit on blocks.
  std::uint64_t bytesToShed = 0;      ///< For one more block; 0 if shared memory is not in the way.
};

struct Usage {
  std::string architecture;
  std::vector<Region> variables;
  std::vector<Overlay> overlays;
  std::optional<DynamicUsage> dynamic;
  Occupancy occupancy;
};

}  // namespace smemlint
