#pragma once

#include "world.h"

namespace smemlint::exec {

/// Counts iterations, and skips the middle of a long loop by extrapolating its counters.
class LoopShortener {
 public:
  LoopShortener(State& state, Environment& world) : state_(state), world_(world) {}

  void enter();
  /// Records how far a loop's exit condition is from being met.
  void noteBranch(const Instr& branch);
  /// Jumps back to the loop's start, and may skip iterations.
  void repeat(Pc loop);

 private:
  struct IterationSnapshot {
    std::vector<std::vector<std::int64_t>> carried;
    std::vector<double> distances;  ///< How far each exit condition is from being met.
  };

  struct LoopProgress {
    std::uint64_t workAtStart = 0;
    bool shortened = false;     ///< Finish the loop at any cost, to reach the stores after it.
    std::uint32_t nextTry = 0;  ///< After a try at shortening has failed, the iteration of the next.
    std::vector<IterationSnapshot> snapshots;
  };

  [[nodiscard]] IterationSnapshot snapshot(const ExecutionPlan::Loop& loop) const;
  [[nodiscard]] double remainingIterations(const ExecutionPlan::Loop& loop,
                                           llvm::ArrayRef<IterationSnapshot> snapshots) const;
  bool skipIterations(Pc loop, llvm::ArrayRef<IterationSnapshot> snapshots);
  [[nodiscard]] bool hasSteadyGuard(Pc loop, Pc pc) const;
  void modelStore(Pc loop, Pc store);
  void modelSkipped(Pc loop);
  void advance(ir::Value counter, llvm::ArrayRef<std::int64_t> twoBefore, std::int64_t iterations);

  State& state_;
  Environment& world_;
  llvm::DenseMap<Pc, LoopProgress> progress_;
  llvm::DenseMap<Pc, double> exitDistances_;
  unsigned watched_ = 0;  ///< The number of loops that have snapshots.
};

}  // namespace smemlint::exec
