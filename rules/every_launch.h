#pragma once

#include "smemlint/facts/facts.h"
#include "smemlint/ir/uniformity.h"
#include "smemlint/model/repair.h"

namespace smemlint::rules {

/// What is proved of a kernel for every launch, input and schedule, and not only for those that were run. A
/// statement of the source counts in each call of its function.
class EveryLaunch {
 public:
  explicit EveryLaunch(const facts::KernelFacts& kernel);

  /// The statements that only a part of a block may enter, or only a part of a warp. It guides the choice of
  /// places, and proves nothing.
  [[nodiscard]] std::set<std::uint32_t> splitStatements(bool warp) const;

  /// Whether a barrier at the point is reached by all threads of the block, or of a warp, or else by none.
  [[nodiscard]] bool isConvergent(const repair::Synchronize::Point& point, bool warp) const;

  /// Whether a race that was seen only within warps can join no others, under other shapes, arguments or
  /// data.
  [[nodiscard]] bool staysWithinWarps(const facts::Hazard& race) const;

  [[nodiscard]] bool storesOnlyToShared(const Location& store) const;
  /// Whether each thread adds data of its own in the update that ends with this store.
  [[nodiscard]] bool addsOwnContribution(const Location& store) const;
  /// Whether another statement reads the updated variable with no barrier between. That read may belong to
  /// the update, as in `slot = cursor; cursor += n;`, and then only an atomic's result replaces it.
  [[nodiscard]] bool isReadBeside(const Location& store) const;
  [[nodiscard]] bool storesConstant(ir::SiteId site) const;

 private:
  /// The first and the last instruction that have a place in a statement.
  struct Extent {
    ir::Pc first = ir::kNoPc;
    ir::Pc last = 0;
  };

  [[nodiscard]] bool isWholeKernel() const;
  [[nodiscard]] std::vector<std::uint32_t> copiesOf(const Location& statement) const;
  [[nodiscard]] std::vector<ir::Pc> storesAt(const Location& where) const;
  [[nodiscard]] ir::Pc behind(Extent extent) const;

  const facts::KernelFacts& kernel_;
  const ir::Program& program_;
  ir::PointsTo pointsTo_;
  ir::Uniformity uniformity_;
  std::vector<Extent> extents_;  ///< By statement.
};

}  // namespace smemlint::rules
