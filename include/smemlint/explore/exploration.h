#pragma once

#include <memory>

#include "smemlint/explore/trials.h"
#include "smemlint/facts/proof.h"

namespace smemlint::explore {

/// A kernel, and all that is known of how it is started.
struct KernelContext {
  const ir::Kernel& kernel;
  const ir::Slicer& slicer;
  const ir::Launchers& launchers;
  launch::HostCache& hosts;
  StatedLaunch stated;
  Memo* memo = nullptr;  ///< Shared with the other instantiations of its template, if there are any.
  std::shared_ptr<BlockRunner> runner = std::make_shared<BlockRunner>(kernel.program, slicer, memo);
};

/// A source of launches, with a scenario in which it makes them.
struct SeededLaunch {
  LaunchOrigin origin;
  Scenario scenario;
  std::vector<Launch> launches;
};

/// The runs of one kernel.
struct Exploration {
  Exploration(const KernelContext& context, std::unique_ptr<ExecutionPlan> slice)
      : plan(std::move(slice)), trials(context.kernel, context.stated, *plan, context.runner) {}

  /// Whether an instruction is one that the runs try to reach: a shared access, a barrier or a warp
  /// collective; or else an access to global memory.
  [[nodiscard]] bool isTarget(Pc pc) const {
    if (plan->followsGlobal()) return plan->roles[pc].contested;
    return !plan->objects[pc].empty() || plan->code[pc].op == ir::Op::Barrier ||
           has(plan->code[pc].op, ir::kNamesLanes);
  }
  [[nodiscard]] bool reached(Pc pc) const;
  [[nodiscard]] std::vector<Pc> unreached() const;

  std::unique_ptr<ExecutionPlan> plan;
  Trials trials;
  std::vector<SeededLaunch> seeds;
  std::vector<Dim3> assumedShapes;  ///< Where no launch settles it: the likeliest first.
  ir::Ledger ledger;                ///< The launches that were left out.
};

std::unique_ptr<ExecutionPlan> planOf(const KernelContext& context, ir::Detail detail);

/// Runs a kernel in a few chosen scenarios. `plan` has its addresses; stored values are added if need be.
Exploration explore(const KernelContext& context, std::unique_ptr<ExecutionPlan> plan);

/// Runs several of its blocks side by side, for races on global memory. Nothing if it writes none.
std::optional<Exploration> exploreGrid(const KernelContext& context);

/// Runs it under the prover's inputs, as far as its host code leaves them open.
Exploration replay(const KernelContext& context, const Exploration& earlier,
                   const facts::Suspicion& suspicion);

/// Repeats the first run that left out a part of a long loop, with all iterations. Nothing if none did.
std::optional<Exploration> runLoopsWhole(const KernelContext& context, const Exploration& earlier);

/// Finds the launches, and runs nothing.
Exploration seedLaunches(const KernelContext& context, std::unique_ptr<ExecutionPlan> plan);

/// The limits on dynamic shared memory that host code asks for. Nothing if it may ask for any.
std::optional<std::set<std::uint64_t>> optIns(const KernelContext& context, Trials& trials);

}  // namespace smemlint::explore
