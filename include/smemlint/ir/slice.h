#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "smemlint/ir/uploads.h"

namespace smemlint::ir {

/// How much of a kernel's data flow a slice keeps. Each level includes the one before.
enum class SliceContents : std::uint8_t {
  Addresses,     ///< Shared accesses, synchronisation, preconditions and their dependences.
  SharedValues,  ///< Also the values that are stored in shared memory.
  Results,       ///< Also the stores to global memory.
};

struct LaunchSlice {
  Code code;
  std::vector<Pc> positions;  ///< Where each instruction stands in the program.
  bool omitsGuards = false;   ///< A precondition was too costly to keep.
};

/// Computes backward slices of a program.
class Slicer {
 public:
  explicit Slicer(const Program& program);

  [[nodiscard]] const PointsTo& pointsTo() const { return pointsTo_; }
  [[nodiscard]] Code kernel(SliceContents detail) const;
  /// Slices to the accesses that `isWanted` accepts, all synchronisation, and values stored at `withValues`.
  [[nodiscard]] Code global(llvm::function_ref<bool(const Instr&)> isWanted,
                            const std::set<SiteId>& withValues) const;
  /// Slices host code to one launch, the preconditions before it and the copies into `data`.
  [[nodiscard]] LaunchSlice launch(Pc launch, const WantedData& data,
                                   llvm::function_ref<bool(unsigned)> ignoresArgument = {}) const;

 private:
  class Closure;

  void addClobber(Pc pc);
  [[nodiscard]] bool isStatus(Value condition, unsigned depth = 0) const;

  const Program& program_;
  ScopeTree structure_;
  PointsTo pointsTo_;
  std::vector<Pc> uploads_;
  std::vector<llvm::SmallVector<Pc, 1>> definitions_;      ///< The assignments to each value.
  llvm::DenseMap<unsigned, std::vector<Pc>> writers_;      ///< The writes to each memory region.
  llvm::DenseMap<Pc, llvm::SmallVector<Pc, 2>> jumpsOut_;  ///< The jumps out of each scope.
  /// Each precondition's test and Abort, keyed by the launch whose shape it checks, or by 0 for assertions.
  llvm::DenseMap<SiteId, std::vector<std::pair<Pc, Pc>>> preconditions_;
};

}  // namespace smemlint::ir
