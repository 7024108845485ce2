#include "smemlint/exec/execute.h"

#include "device_world.h"
#include "host_world.h"
#include "interpreter.h"

namespace smemlint::exec {
namespace {

/// For runs that are told no more than their budget, a loop is long once it has taken this share of it.
constexpr std::uint64_t kLongLoopShare = 64;

Limits limitsFor(std::uint64_t budget) { return {.budget = budget, .longLoop = budget / kLongLoopShare}; }

}  // namespace

Run runBlock(const Plan& plan, Surroundings surroundings, const Launch& launch, const BlockOptions& options,
             llvm::ArrayRef<Observer*> observers) {
  State state(plan, surroundings, {.count = launch.shape().volume(), .wholeBlock = true},
              {options.budget, options.longLoop, options.stopAtViolation});
  state.events = {launch, observers};
  DeviceWorld world(state, launch, options.garbage);
  Interpreter(state, world, {}).run();
  state.emit(&Observer::onFinish);
  return std::move(state.run);
}

Run probeThread(const Plan& plan, Surroundings surroundings, const Launch& launch, Thread thread, Goal goal,
                std::uint64_t budget) {
  State state(plan, surroundings, {.first = thread}, limitsFor(budget));
  DeviceWorld world(state, launch, std::nullopt);
  Interpreter(state, world, goal).run();
  return std::move(state.run);
}

Run runHost(const Plan& plan, Surroundings surroundings, std::uint32_t kernel, std::uint64_t budget) {
  State state(plan, surroundings, {}, limitsFor(budget));
  HostWorld world(state, kernel);
  Interpreter(state, world, {}).run();
  return std::move(state.run);
}

}  // namespace smemlint::exec
