#pragma once

#include "smemlint/exec/events.h"
#include "smemlint/exec/inputs.h"

/// Runs plans with made-up but concrete values for all that is unknown. Budgets count steps of one thread.
namespace smemlint::exec {

/// What a run takes from outside its code.
struct RunInputs {
  InputTable& inputs;
  const Scenario& scenario;
};

struct BlockOptions {
  /// What one site yields where it reads uninitialised memory or an absent lane.
  struct Garbage {
    ir::SiteId site = 0;
    std::int64_t value = 0;
  };

  std::uint64_t budget = 0;
  std::uint64_t longLoop = 0;  ///< A loop that has taken this many steps may have its middle skipped.
  bool stopAtViolation = false;
  bool forProof = false;  ///< Run::chance is to be complete.
  std::optional<Garbage> garbage;
  bool traced = false;  ///< Observers also get the events that no detector needs.
};

/// Runs every thread of one block, with the other blocks of its cluster if the plan has to do with them; or
/// the blocks that the launch names.
Run runBlock(const ExecutionPlan& plan, RunInputs runInputs, const Launch& launch,
             const BlockOptions& options, llvm::ArrayRef<Observer*> observers);

/// Runs one thread, which waits for nobody, to see whether preconditions hold and how near it gets to a goal.
Run probeThread(const ExecutionPlan& plan, RunInputs runInputs, const Launch& launch, Thread thread,
                Goal goal, std::uint64_t budget);

/// Runs host code, and collects its launches of the kernel with that Kernel::id.
Run runHost(const ExecutionPlan& plan, RunInputs runInputs, std::uint32_t kernel, std::uint64_t budget);

}  // namespace smemlint::exec
