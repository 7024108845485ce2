#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "smemlint/ir/location.h"

namespace smemlint {

/// Replaces a range; an empty range inserts.
struct Edit {
  Location range;
  std::string text;

  bool operator==(const Edit&) const = default;
};

struct Fix {
  std::string description;
  bool safe = false;  ///< Right for every launch and build, and changes no signature, launch or control flow.
  std::vector<Edit> edits;
  std::string advice;  ///< If not empty, it becomes the finding's help once the fix has passed its recheck.
};

/// What a rule wants changed. The `rewrite` layer turns it into edits, where the syntax allows.
namespace repair {

struct Synchronize {
  struct Point {
    enum class Side : std::uint8_t {
      Before,
      After,
      Within,  ///< Between the right side of an assignment and its store.
    };

    Location statement;
    Side side = Side::Before;
    Location branch;  ///< The outermost statement around it that not all threads enter, if there is one.

    bool operator==(const Point&) const = default;
  };

  bool warp = false;  ///< Only the lanes of a warp need to meet.
  std::vector<Point> points;
  bool suitsEveryLaunch = false;  ///< It is proved that the threads get to each point together.

  bool operator==(const Synchronize&) const = default;
};

struct MakeAtomic {
  std::vector<Location> stores;
  bool onlyShared = false;       ///< It is proved that they go to no other memory.
  bool ownContribution = false;  ///< It is proved that each thread adds data of its own.
};

/// Lets the whole block reach the barriers that a condition keeps some threads from.
struct Converge {
  Location condition;
};

/// Lays names for the dynamic buffer end to end.
struct Carve {
  struct Part {
    Location declaration;
    std::int64_t offset = 0;  ///< Where it starts today.
  };

  std::vector<Part> parts;
};

/// Replaces static arrays of device functions by one buffer in the kernel.
struct Hoist {
  std::vector<Location> arrays;
};

/// Raises the kernel's limit on dynamic shared memory to what a launch gives it.
struct OptIn {
  Location launch;
};

}  // namespace repair

using Repair = std::variant<repair::Synchronize, repair::MakeAtomic, repair::Converge, repair::Carve,
                            repair::Hoist, repair::OptIn>;

}  // namespace smemlint
