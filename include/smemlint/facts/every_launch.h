#pragma once

#include "smemlint/facts/facts.h"
#include "smemlint/ir/dependence.h"

namespace smemlint::facts {

/// What holds of a kernel in every launch that its source allows, and not only in those that were run.
class EveryLaunch {
 public:
  explicit EveryLaunch(const KernelFacts& kernel);

  /// The statements that only a part of a block may enter, or only a part of a warp.
  [[nodiscard]] std::set<std::uint32_t> splitStatements(bool warp) const;

  /// Whether a race that was seen only within warps can join no others, under other shapes, arguments or
  /// data.
  [[nodiscard]] bool staysWithinWarps(const Hazard& race) const;

  /// Whether a store, in each call of its function, goes to shared memory and adds something of the
  /// thread's own: its element, its operand, or its choice to take part.
  [[nodiscard]] bool accumulates(const Location& store) const;

  [[nodiscard]] bool storesConstant(ir::SiteId site) const;

 private:
  const KernelFacts& kernel_;
  ir::PointsTo pointsTo_;
  ir::Dependence dependence_;
  bool shapesKnown_;
};

}  // namespace smemlint::facts
