#pragma once

#include "smemlint/explore/exploration.h"

namespace smemlint::explore {

/// Decides which scenarios to run for one kernel: a few ordinary and ragged ones for each launch, then
/// whatever reaches the rest of its code, then the other block shapes that a finding has to survive.
class Campaign {
 public:
  enum class Until : std::uint8_t { Done, ValuesLack };

  Campaign(const KernelContext& context, Exploration& into)
      : context_(context), result_(into), plan_(*into.plan), trials_(into.trials) {}

  /// Returns whether it is done.
  bool run(Until until);

 private:
  void runProfiles();
  void reachTheRest();
  bool pursue(exec::Goal goal);
  [[nodiscard]] std::vector<exec::Goal> goals() const;
  [[nodiscard]] exec::Coverage coverage(Pc branch) const;
  [[nodiscard]] bool hasOneSidedVote() const;
  void varyData();
  void tryLongData();
  void trySlowSignals();
  void tryRaggedWarp();
  void runOtherLaunches();
  void tryOblongBlock();
  void tryOtherShapes();
  void tryOddBlock();
  void tryFullBlock();
  void trySeveralBlocks();
  [[nodiscard]] bool abandoned() const { return until_ == Until::ValuesLack && trials_.lackValues(); }

  const KernelContext& context_;
  Exploration& result_;
  const ExecutionPlan& plan_;
  Trials& trials_;
  Until until_ = Until::Done;
};

}  // namespace smemlint::explore
