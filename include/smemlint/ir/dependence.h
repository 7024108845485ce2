#pragma once

#include <set>
#include <vector>

#include "smemlint/ir/points_to.h"
#include "smemlint/ir/structure.h"

namespace smemlint::ir {

/// What each value of a kernel may vary with, in any launch. It errs towards more.
class Dependence {
 public:
  enum Source : std::uint8_t {
    kLane = 1,
    kWarp = 2,
    kLaunch = 4,    ///< Arguments, data and the block's place in the grid, but not its shape.
    kRow = 8,       ///< The thread's place along y or z.
    kShuffle = 16,  ///< What another lane has passed on, which may make lanes agree.
    kBlock = 32,    ///< The part of kLaunch that may differ between the blocks of one grid.
    kThread = kLane | kWarp,
    kAnything = kThread | kLaunch | kBlock,
  };

  /// With `wholeWarpRows`, blockDim.x is a multiple of the warp size.
  Dependence(const Program& program, const PointsTo& pointsTo, bool wholeWarpRows);

  [[nodiscard]] unsigned of(Value value) const { return sources_[value]; }
  /// Of the branches that decide whether an instruction runs.
  [[nodiscard]] unsigned ofControl(Pc pc) const { return control_[pc]; }
  [[nodiscard]] const Structure& structure() const { return structure_; }

 private:
  [[nodiscard]] unsigned derive(const Instr& instr) const;
  [[nodiscard]] bool dropsLane(const Instr& instr) const;

  const Program& program_;
  const PointsTo& pointsTo_;
  bool wholeWarpRows_;
  Structure structure_;
  std::vector<LiveRange> ranges_;
  std::vector<unsigned> sources_;
  std::vector<unsigned> control_;
};

/// A branch that separates threads splits its own statement, and with a jump all that it jumps out of.
void markSplit(const Program& program, const Code& code, const Structure& structure, Pc branch,
               std::set<std::uint32_t>& statements);

/// The arrivals at the barrier of the grid that some blocks may make less often than others.
std::vector<SiteId> unevenGridBarriers(const Program& program, const PointsTo& pointsTo);
/// The obstacle that such a barrier is to a proof.
inline constexpr const char* kUnevenGridBarrier = "only a part of the grid might reach this barrier";

/// The sites of the loads that poll, in a loop with a barrier, a word which any block may write in that loop.
std::set<SiteId> pollingLoads(const Program& program, const PointsTo& pointsTo);

}  // namespace smemlint::ir
