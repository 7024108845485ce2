#pragma once

#include "common.h"
#include "smemlint/ir/uniformity.h"

namespace smemlint::rules {

/// Properties of a kernel that hold for every launch, input and schedule, in every inlined copy of a
/// statement.
class AllLaunchesProver {
 public:
  explicit AllLaunchesProver(const KernelFacts& kernel);

  /// The statements that may be divergent in a block, or a warp. Only a heuristic.
  [[nodiscard]] std::set<std::uint32_t> splitStatements(bool warp) const;

  /// Whether all threads of a block, or warp, reach the point together.
  [[nodiscard]] bool isConvergent(const repair::InsertBarrier::Point& point, bool warp) const;

  /// Whether a race seen only within warps stays within warps under every launch.
  [[nodiscard]] bool staysWithinWarps(const Hazard& race) const;

  [[nodiscard]] bool storesOnlyToShared(const Location& store) const;
  /// Whether each thread adds its own data in the update at `store`.
  [[nodiscard]] bool addsOwnContribution(const Location& store) const;
  /// Whether another statement reads the updated variable with no barrier between, as in `slot = cursor;
  /// cursor += n;`.
  [[nodiscard]] bool isReadBeside(const Location& store) const;
  [[nodiscard]] bool storesConstant(ir::SiteId site) const;

 private:
  /// The first and last instruction of a statement.
  struct Extent {
    ir::Pc first = ir::kNoPc;
    ir::Pc last = 0;
  };

  [[nodiscard]] bool isWholeKernel() const;
  [[nodiscard]] std::vector<std::uint32_t> copiesOf(const Location& statement) const;
  [[nodiscard]] std::vector<ir::Pc> storesAt(const Location& where) const;
  [[nodiscard]] ir::Pc behind(Extent extent) const;

  const KernelFacts& kernel_;
  const ir::Program& program_;
  ir::PointsTo pointsTo_;
  ir::Uniformity uniformity_;
  std::vector<Extent> extents_;  ///< Indexed by statement.
};

}  // namespace smemlint::rules
