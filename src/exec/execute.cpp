#include "smemlint/exec/execute.h"

#include "interpreter.h"

namespace smemlint::exec {
namespace {

/// In single-thread and host runs, a loop may be shortened after budget / kLongLoopShare steps.
constexpr std::uint64_t kLongLoopShare = 64;

RunOptions optionsForBudget(std::uint64_t budget) {
  return {.budget = budget, .longLoop = budget / kLongLoopShare};
}

ThreadLayout threadLayoutFor(const ExecutionPlan& plan, const Launch& launch) {
  if (!launch.blocks.empty())
    return {.blockSize = launch.shape().volume(),
            .blocks = static_cast<unsigned>(launch.blocks.size()),
            .wholeBlock = true};
  const std::uint64_t blocks = plan.usesCluster ? launch.clusterShape().volume() : 1;
  const bool fits = blocks != 0 && blocks <= kMaxClusterSize && PeerAddresses::haveRoom(plan, blocks);
  return {.blockSize = launch.shape().volume(),
          .blocks = fits ? static_cast<unsigned>(blocks) : 1,
          .wholeBlock = true};
}

}  // namespace

Run runBlock(const ExecutionPlan& plan, RunInputs inputs, const Launch& launch, const RunOptions& options,
             llvm::ArrayRef<Observer*> observers) {
  const ThreadLayout layout = threadLayoutFor(plan, launch);
  RunOptions scaled = options;
  scaled.budget *= layout.blocks;
  scaled.longLoop *= layout.blocks;
  State state(plan, inputs, layout, scaled);
  // Stop checking barriers if the run lacks some blocks of the cluster.
  if (plan.usesCluster && layout.blocks != launch.clusterShape().volume()) state.hasBlock(layout.blocks, 0);
  state.events = {launch, observers};
  interpret(state, *makeDeviceWorld(state, launch));
  state.operations.forEachQueue([&](const AsyncOps::Queue& queue) {
    if (state.run.finished && !queue.empty() &&
        plan.code[queue.front().access.pc].mode != ir::mode(ir::AsyncKind::Copy))
      state.noteDependence(ScheduleDependence::Unfinished, queue.front().access.pc);
  });
  state.emit(&Observer::onFinish);
  state.run.work /= layout.blocks;
  return std::move(state.run);
}

Run probeThread(const ExecutionPlan& plan, RunInputs inputs, const Launch& launch, Thread thread,
                BranchGoal goal, std::uint64_t budget) {
  State state(plan, inputs, {.first = thread}, optionsForBudget(budget));
  interpret(state, *makeDeviceWorld(state, launch), goal);
  return std::move(state.run);
}

Run runHost(const ExecutionPlan& plan, RunInputs inputs, std::uint32_t kernel, std::uint64_t budget) {
  State state(plan, inputs, {}, optionsForBudget(budget));
  interpret(state, *makeHostWorld(state, kernel));
  // If the block shape comes from host data, blame failed host checks on inputs, so that the launch is
  // rejected as invalid.
  const auto restsOnData = [](const Launch& launch) {
    return (launch.shapeTaint() & hostDataAsInput(kThreadData)) != 0;
  };
  if (llvm::any_of(state.run.launches, restsOnData)) {
    for (FailedPrecondition& failure : state.run.violations) failure.taint = hostDataAsInput(failure.taint);
  }
  return std::move(state.run);
}

}  // namespace smemlint::exec
