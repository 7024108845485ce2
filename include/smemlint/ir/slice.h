#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "smemlint/ir/points_to.h"
#include "smemlint/ir/structure.h"

namespace smemlint::ir {

/// How much of a kernel's data flow a slice keeps. Each level includes the one before.
enum class Detail : std::uint8_t {
  Addresses,     ///< Shared accesses, synchronisation, preconditions, and whatever steers them.
  SharedValues,  ///< Also the values that are stored in shared memory.
  Results,       ///< Also the stores to global memory.
};

/// Cuts a program down to what some of its instructions depend on.
class Slicer {
 public:
  explicit Slicer(const Program& program);

  [[nodiscard]] const PointsTo& pointsTo() const { return pointsTo_; }
  [[nodiscard]] Code kernel(Detail detail) const;
  /// The accesses to some global buffers, with all synchronisation and the values of the stores at some
  /// sites.
  [[nodiscard]] Code global(llvm::function_ref<bool(const Instr&)> isWanted,
                            const std::set<SiteId>& withValues) const;
  /// The host code that leads to one launch, with the preconditions on the way and the copies into these
  /// symbols.
  [[nodiscard]] Code launch(Pc launch, const std::set<std::string>& symbols) const;

 private:
  class Marker;

  void addClobber(Pc pc);
  [[nodiscard]] bool isStatus(Value condition, unsigned depth = 0) const;

  const Program& program_;
  Structure structure_;
  PointsTo pointsTo_;
  std::vector<Pc> uploads_;
  std::vector<llvm::SmallVector<Pc, 1>> definitions_;      ///< By value.
  llvm::DenseMap<unsigned, std::vector<Pc>> writers_;      ///< By target.
  llvm::DenseMap<Pc, llvm::SmallVector<Pc, 2>> jumpsOut_;  ///< By the scope that they leave.
  /// Each a branch and the Abort under it; by the launch whose shape they check, or 0 for those of the
  /// source.
  llvm::DenseMap<SiteId, std::vector<std::pair<Pc, Pc>>> preconditions_;
};

}  // namespace smemlint::ir
