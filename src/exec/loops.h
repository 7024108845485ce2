#pragma once

#include "world.h"

namespace smemlint::exec {

/// Counts iterations. A long loop is run at its start and at its end, and its counters are carried across the
/// middle.
class Loops {
 public:
  Loops(State& state, World& world) : state_(state), world_(world) {}

  /// The running group stands at the loop's opener.
  void enter();
  /// It stands at a branch, which may be a way out of a loop.
  void noteBranch(const ir::Instr& branch);
  /// It has come to the end of the loop's body.
  void repeat(Pc loop);

 private:
  struct Snapshot {
    std::vector<std::vector<std::int64_t>> carried;
    std::vector<double> distances;  ///< Of each exit from being taken.
  };

  struct Progress {
    std::uint64_t workAtStart = 0;
    bool shortened =
        false;  ///< Its last iterations are run whatever they cost, since a kernel's stores follow.
    std::vector<Snapshot> snapshots;
  };

  [[nodiscard]] Snapshot snapshot(const ExecutionPlan::Loop& loop) const;
  [[nodiscard]] double remainingIterations(const ExecutionPlan::Loop& loop,
                                           llvm::ArrayRef<Snapshot> snapshots) const;
  bool skipIterations(Pc loop, llvm::ArrayRef<Snapshot> snapshots);
  [[nodiscard]] bool hasSteadyGuard(Pc loop, Pc pc) const;
  void standInForStore(Pc loop, Pc store);
  void standInForSkipped(Pc loop);
  void advance(ir::Value counter, llvm::ArrayRef<std::int64_t> twoBefore, std::int64_t iterations);

  State& state_;
  World& world_;
  llvm::DenseMap<Pc, Progress> progress_;
  llvm::DenseMap<Pc, double> exitDistances_;
  unsigned watched_ = 0;  ///< The loops that have snapshots.
};

}  // namespace smemlint::exec
