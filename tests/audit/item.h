#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "smemlint/ir/location.h"

namespace smemlint::audit {

enum class Effect : std::uint8_t {
  Read,
  Write,
  Atomic,
  Use,  ///< Code that the audit cannot see into is given shared memory.
  Sync,
};

/// A point of the line table, outside system headers.
struct Place {
  Location point;
  /// The constructs that the point stands for. A store's point is its `=`, and its text the whole assignment.
  std::vector<Location> texts;
};

/// Something that a kernel does in the code that Clang generates. A call into a library yields at most one
/// for each effect.
struct Item {
  Effect effect = Effect::Read;
  bool onlyShared = false;  ///< An access whose address can lie nowhere else.
  std::vector<Place> path;  ///< The calls from the kernel down, then the place itself.
};

/// What Clang's code generator says of a kernel.
struct Testimony {
  std::vector<Item> items;
  std::vector<Location> functions;  ///< The text of each that was generated, outside system headers.
  std::string gap;                  ///< Why there may be more items than these.
};

}  // namespace smemlint::audit
