#pragma once

#include "smemlint/ir/points_to.h"
#include "smemlint/ir/structure.h"

namespace smemlint::ir {

/// Whether an Unknown is unmodelled arithmetic, rather than a read of memory or a clock.
bool isFunctionOfOperands(const Instr& unknown);

/// Proves which values are uniform in a block, and which instructions are convergent, for all inputs and
/// schedules. Whatever is not proved uniform counts as divergent.
class Uniformity {
 public:
  /// What a value may vary with. A value with no source depends only on constants and the block shape.
  enum Source : std::uint8_t {
    kLane = 1,
    kWarp = 2,
    kLaunch = 4,   ///< Arguments, data and the block's place in the grid.
    kPolling = 8,  ///< Memory that is polled for other threads' writes.
    kBlock = 16,   ///< May differ between blocks that see the same global memory.
    kThread = kLane | kWarp,
  };

  /// With `wholeWarpRows`, blockDim.x is known to be a multiple of the warp size.
  Uniformity(const Program& program, const PointsTo& pointsTo, bool wholeWarpRows);

  [[nodiscard]] unsigned of(Value value) const { return values_[value]; }
  /// What the branches that control `pc` may vary with, as Source bits. Ignores threads that have exited.
  [[nodiscard]] unsigned ofControl(Pc pc) const { return control_[pc]; }
  /// Whether all threads of the block (with `warp`, of a warp) reach `pc` if one does: none has exited or
  /// waits on a later action of another. `pc` may be the end of the code.
  [[nodiscard]] bool isConvergent(Pc pc, bool warp) const;

  [[nodiscard]] const ScopeTree& structure() const { return structure_; }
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
  ScopeTree structure_;
  std::vector<LiveRange> ranges_;
  std::vector<const Instr*> globalWrites_;
  std::vector<unsigned> values_;
  std::vector<unsigned> control_;
  std::vector<unsigned> tripCounts_;  ///< For each Loop, what its trip count may vary with.
  Pc firstLaneAbsent_ = kNoPc;        ///< From here on, a warp may lack some of its lanes.
  Pc firstThreadAbsent_ = kNoPc;      ///< From here on, a block may lack some of its threads.
};

}  // namespace smemlint::ir
