#pragma once

#include <vector>

#include "smemlint/ir/points_to.h"
#include "smemlint/ir/structure.h"

namespace smemlint::ir {

/// For an Unknown: whether it is arithmetic with no model, rather than a look at memory or a clock.
bool isFunctionOfOperands(const Instr& unknown);

/// Proves which values the threads of a block agree on, and which instructions they reach together, for all
/// arguments, data and schedules. Whatever has no rule here is taken to differ from thread to thread.
class Uniformity {
 public:
  /// What a value may vary with. With none of these, it follows from constants and the block's shape.
  enum Source : std::uint8_t {
    kLane = 1,
    kWarp = 2,
    kLaunch = 4,   ///< Arguments, data and the block's place in the grid.
    kPolling = 8,  ///< Memory that is read in order to see other threads change it.
    kBlock = 16,   ///< It may differ between the blocks of a grid, even if they see the same global memory.
    kThread = kLane | kWarp,
  };

  /// With `wholeWarpRows`, blockDim.x is known to be a multiple of the warp size.
  Uniformity(const Program& program, const PointsTo& pointsTo, bool wholeWarpRows);

  [[nodiscard]] unsigned of(Value value) const { return values_[value]; }
  /// Of the branches and jumps that decide whether an instruction runs, among the threads that are left.
  [[nodiscard]] unsigned ofControl(Pc pc) const { return control_[pc]; }
  /// Whether all threads of the block, or with `warp` of a warp, get to a position if one does. None may have
  /// exited, or be waiting for what another thread does later. The position may be the end of the code.
  [[nodiscard]] bool isConvergent(Pc pc, bool warp) const;

  [[nodiscard]] const Structure& structure() const { return structure_; }
  [[nodiscard]] const LiveRange& range(Value value) const { return ranges_[value]; }

 private:
  bool sweep();
  void findAbsences();
  [[nodiscard]] bool mayStall(Pc pc) const;
  [[nodiscard]] unsigned derive(Pc pc) const;
  [[nodiscard]] unsigned deriveLoad(const Instr& load) const;
  [[nodiscard]] bool mayBeOverwritten(const Instr& load) const;
  [[nodiscard]] bool isThreadIndex(Value value) const;
  [[nodiscard]] bool dropsLane(const Instr& instr) const;
  [[nodiscard]] bool isBroadcast(const Instr& exchange) const;

  const Program& program_;
  const PointsTo& pointsTo_;
  bool wholeWarpRows_;
  Structure structure_;
  std::vector<LiveRange> ranges_;
  std::vector<const Instr*> globalWrites_;
  std::vector<unsigned> values_;
  std::vector<unsigned> control_;
  std::vector<unsigned> rounds_;  ///< At each Loop: what decides how often a thread goes round it.
  Pc firstLaneAbsent_ = kNoPc;    ///< From here on, a warp may lack some of its lanes.
  Pc firstThreadAbsent_ = kNoPc;  ///< Likewise, for the block.
};

}  // namespace smemlint::ir
