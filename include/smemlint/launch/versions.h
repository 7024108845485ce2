#pragma once

#include <llvm/ADT/DenseSet.h>

#include "smemlint/ir/slice.h"

namespace smemlint::launch {

/// Tells which reads of host memory must agree, although a slice leaves out most of the code between them.
class MemoryVersions {
 public:
  /// `exposed` are the variables whose address unknown code has.
  MemoryVersions(const ir::Program& program, const ir::PointsTo& pointsTo,
                 const llvm::DenseSet<std::uint32_t>& exposed);

  /// A number for each access and query of the slice at `positions`. Two with the same number have nothing
  /// between them, outside the slice, that may change what they read.
  [[nodiscard]] std::vector<std::uint32_t> of(llvm::ArrayRef<ir::Pc> positions) const;

  /// Whether code out of sight may reject a number before `launch`.
  [[nodiscard]] bool mayBeRejectedBefore(ir::Pc launch) const { return firstUnseenTest_ < launch; }

 private:
  struct Change {
    ir::Pc pc;
    ir::PointsTo::Targets targets;
    bool changesAll;
  };

  [[nodiscard]] std::uint32_t versionAt(ir::Pc pc, llvm::ArrayRef<ir::Pc> slice) const;

  const ir::Program& program_;
  const ir::PointsTo& pointsTo_;
  const llvm::DenseSet<std::uint32_t>& exposed_;
  ir::ScopeTree structure_;
  std::vector<Change> changes_;
  ir::Pc firstUnseenTest_ = ir::kNoPc;
};

}  // namespace smemlint::launch
