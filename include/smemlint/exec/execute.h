#pragma once

#include "smemlint/exec/events.h"
#include "smemlint/exec/inputs.h"

/// Interprets program slices with sample values for all unknowns. A step is one thread's instruction.
namespace smemlint::exec {

struct RunInputs {
  InputTable& inputs;
  const Scenario& scenario;
};

struct RunOptions {
  /// A value to inject where one source location reads uninitialised memory or an absent lane.
  struct PoisonedRead {
    struct Load {
      ir::SiteId site = 0;
      std::uint32_t epoch = 0;
      Thread thread = 0;
      std::int64_t offset = 0;

      auto operator<=>(const Load&) const = default;
    };

    ir::SiteId site = 0;
    std::int64_t value = 0;
    std::vector<Load> loads;  ///< Shared loads that get the value too, whatever they read; sorted.
  };

  std::uint64_t budget = 0;
  std::uint64_t longLoop = 0;  ///< A loop that has taken this many steps may have its middle skipped.
  bool stopAtViolation = false;
  bool forProof = false;  ///< Skip nothing, and detect every dependence on the schedule.
  std::optional<PoisonedRead> garbage;
  Pc brokenAssertion = ir::kNoPc;  ///< One that no inputs of the launch can meet.
  bool traced = false;             ///< Observers also get the events that no detector needs.
};

/// Runs one block, or its cluster if the kernel uses clusters, or the blocks in Launch::blocks.
Run runBlock(const ExecutionPlan& plan, RunInputs inputs, const Launch& launch, const RunOptions& options,
             llvm::ArrayRef<Observer*> observers);

/// Runs one thread without synchronisation, to test preconditions and measure its distance to `goal`.
Run probeThread(const ExecutionPlan& plan, RunInputs inputs, const Launch& launch, Thread thread,
                BranchGoal goal, std::uint64_t budget);

/// Runs host code, and collects its launches of the kernel with that Kernel::id.
Run runHost(const ExecutionPlan& plan, RunInputs inputs, std::uint32_t kernel, std::uint64_t budget);

}  // namespace smemlint::exec
