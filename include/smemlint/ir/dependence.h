#pragma once

#include "smemlint/ir/points_to.h"
#include "smemlint/ir/structure.h"

namespace smemlint::ir {

/// Over-approximates which inputs (thread index, arguments, data) each value of a kernel depends on.
class ValueDependence {
 public:
  enum Source : std::uint8_t {
    kLane = 1,
    kWarp = 2,
    kLaunch = 4,    ///< Depends on arguments, loaded data or blockIdx; blockDim does not count.
    kRow = 8,       ///< threadIdx.y or threadIdx.z.
    kShuffle = 16,  ///< A shuffled value, on which lanes may agree.
    kBlock = 32,    ///< Depends on an input that may differ between the blocks of one grid.
    kThread = kLane | kWarp,
    kAnything = kThread | kLaunch | kBlock,
  };

  /// With `wholeWarpRows`, blockDim.x is a multiple of the warp size.
  ValueDependence(const Program& program, const PointsTo& pointsTo, bool wholeWarpRows);

  [[nodiscard]] unsigned of(Value value) const { return sources_[value]; }
  /// The Source bits (thread index, arguments, ...) of the branch conditions that control `pc`.
  [[nodiscard]] unsigned ofControl(Pc pc) const { return control_[pc]; }
  [[nodiscard]] const ScopeTree& structure() const { return structure_; }

 private:
  [[nodiscard]] unsigned derive(const Instr& instr) const;
  [[nodiscard]] bool dropsLane(const Instr& instr) const;

  const Program& program_;
  const PointsTo& pointsTo_;
  bool wholeWarpRows_;
  ScopeTree structure_;
  std::vector<LiveRange> ranges_;
  std::vector<unsigned> sources_;
  std::vector<unsigned> control_;
};

/// Adds to `statements` the statement of a divergent branch, and the outermost one that it jumps out of.
void markSplit(const Program& program, const Code& code, const ScopeTree& structure, Pc branch,
               std::set<std::uint32_t>& statements);

/// The grid barriers that some blocks may reach less often than others.
std::vector<SiteId> unevenGridBarriers(const Program& program, const PointsTo& pointsTo);
/// The ledger message for a barrier found by unevenGridBarriers.
inline constexpr const char* kUnevenGridBarrier = "only a part of the grid might reach this barrier";

/// The global loads that, in a loop with a barrier, poll a word that any block may write in that loop.
std::set<SiteId> pollingLoads(const Program& program, const PointsTo& pointsTo);

}  // namespace smemlint::ir
