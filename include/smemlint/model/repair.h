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
  bool safe = false;  ///< Valid for any launch and build; keeps signatures and control flow.
  std::vector<Edit> edits;
  std::string advice;  ///< Replaces the finding's help text if reanalysis confirms the fix.
};

/// Changes that rules request and the `rewrite` layer turns into edits.
namespace repair {

struct InsertBarrier {
  struct Point {
    enum class Side : std::uint8_t {
      Before,
      After,
      Within,  ///< Between the right side of an assignment and its store.
    };

    Location statement;
    Side side = Side::Before;
    Location branch;  ///< The outermost divergent statement around the point, if any.

    bool operator==(const Point&) const = default;
  };

  bool warp = false;  ///< __syncwarp() is enough.
  std::vector<Point> points;
  bool suitsEveryLaunch = false;  ///< All threads provably reach every point together.

  bool operator==(const InsertBarrier&) const = default;
};

struct MakeAtomic {
  std::vector<Location> stores;
  bool onlyShared = false;       ///< The stores are proved to write only shared memory.
  bool ownContribution = false;  ///< Each thread is proved to add its own data.
};

/// Makes the barriers under a divergent condition convergent.
struct ConvergeBarrier {
  Location condition;
};

/// Moves the overlapping arrays in dynamic shared memory so that they lie end to end.
struct SplitDynamicBuffer {
  struct Subarray {
    Location declaration;
    std::int64_t offset = 0;  ///< The part's current offset.
  };

  std::vector<Subarray> parts;
};

/// Replaces static arrays of device functions by one buffer in the kernel.
struct HoistScratchArrays {
  std::vector<Location> arrays;
};

/// Opts the kernel in to a launch's dynamic shared memory size.
struct RaiseSharedLimit {
  Location launch;
};

}  // namespace repair

using Repair = std::variant<repair::InsertBarrier, repair::MakeAtomic, repair::ConvergeBarrier,
                            repair::SplitDynamicBuffer, repair::HoistScratchArrays, repair::RaiseSharedLimit>;

}  // namespace smemlint
