#include "smemlint/exec/execute.h"

#include "device_world.h"
#include "host_world.h"
#include "interpreter.h"

namespace smemlint::exec {
namespace {

/// For runs that are told no more than their budget, a loop is long once it has taken this share of it.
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
  const bool fits = blocks != 0 && blocks <= kMaxClusterSize && Peers::haveRoom(plan, blocks);
  return {.blockSize = launch.shape().volume(),
          .blocks = fits ? static_cast<unsigned>(blocks) : 1,
          .wholeBlock = true};
}

}  // namespace

Run runBlock(const ExecutionPlan& plan, RunInputs runInputs, const Launch& launch,
             const BlockOptions& options, llvm::ArrayRef<Observer*> observers) {
  const ThreadLayout threadLayout = threadLayoutFor(plan, launch);
  State state(plan, runInputs, threadLayout,
              {options.budget * threadLayout.blocks, options.longLoop * threadLayout.blocks,
               options.stopAtViolation, options.forProof, options.garbage, options.traced});
  // Blocks that it lacks may do their part at the barriers.
  if (plan.usesCluster && threadLayout.blocks != launch.clusterShape().volume())
    state.hasBlock(threadLayout.blocks, 0);
  state.events = {launch, observers};
  DeviceWorld world(state, launch);
  Interpreter(state, world, {}).run();
  state.operations.forEachQueue([&](const Operations::Queue& queue) {
    if (state.run.finished && !queue.empty() &&
        plan.code[queue.front().access.pc].mode != ir::mode(ir::Transfer::Copy))
      state.noteScheduleDependence(ScheduleDependence::Unfinished, queue.front().access.pc);
  });
  state.emit(&Observer::onFinish);
  state.run.work /= threadLayout.blocks;
  return std::move(state.run);
}

Run probeThread(const ExecutionPlan& plan, RunInputs runInputs, const Launch& launch, Thread thread,
                Goal goal, std::uint64_t budget) {
  State state(plan, runInputs, {.first = thread}, optionsForBudget(budget));
  DeviceWorld world(state, launch);
  Interpreter(state, world, goal).run();
  return std::move(state.run);
}

Run runHost(const ExecutionPlan& plan, RunInputs runInputs, std::uint32_t kernel, std::uint64_t budget) {
  State state(plan, runInputs, {}, optionsForBudget(budget));
  HostWorld world(state, kernel);
  Interpreter(state, world, {}).run();
  // No search can mend a test of such data, but a block shape that fails one must not pass for valid.
  const auto restsOnData = [](const Launch& launch) {
    return (launch.shapeTaint() & hostDataAsInput(kThreadData)) != 0;
  };
  if (llvm::any_of(state.run.launches, restsOnData)) {
    for (FailedPrecondition& failure : state.run.violations) failure.taint = hostDataAsInput(failure.taint);
  }
  return std::move(state.run);
}

}  // namespace smemlint::exec
