#pragma once

#include "smemlint/explore/counterexample.h"
#include "smemlint/explore/trials.h"

namespace smemlint::explore {

struct KernelContext {
  const ir::Kernel& kernel;
  const ir::Slicer& slicer;
  const ir::KernelCallers& launchers;
  launch::HostSliceCache& hosts;
  UserLaunch stated;
  Memo* memo = nullptr;  ///< Shared by the instantiations of a template; may be null.
  std::shared_ptr<BlockRunner> runner = std::make_shared<BlockRunner>(kernel.program, slicer, memo);
};

/// A launch statement, sample inputs under which host code reaches it, and the launches that it then makes.
struct ReachedLaunch {
  LaunchOrigin origin;
  Scenario scenario;
  std::vector<Launch> launches;
};

struct KernelRuns {
  KernelRuns(const KernelContext& context, std::unique_ptr<ExecutionPlan> slice)
      : plan(std::move(slice)),
        trials(context.kernel, context.stated, *plan, context.runner, context.hosts) {}

  /// True for the instructions that runs try to cover: shared accesses, barriers and warp collectives or,
  /// when checking global memory, accesses that may race.
  [[nodiscard]] bool isTarget(Pc pc) const {
    if (plan->followsGlobal()) return plan->roles[pc].contested;
    return !plan->objects[pc].empty() || plan->code[pc].op == ir::Op::Barrier ||
           has(plan->code[pc].op, ir::kNamesLanes);
  }
  [[nodiscard]] bool reached(Pc pc) const;
  [[nodiscard]] std::vector<Pc> unreached() const;

  std::unique_ptr<ExecutionPlan> plan;
  ScenarioRunner trials;
  std::vector<ReachedLaunch> seeds;
  std::vector<Dim3> assumedShapes;  ///< Block shapes to assume if no launch fixes one, likeliest first.
  ir::Ledger ledger;                ///< Records the launches that no scenario covers.
};

std::unique_ptr<ExecutionPlan> planOf(const KernelContext& context, ir::SliceContents detail);

/// Simulates a kernel on several sample inputs. `plan` computes only addresses; if two stores conflict,
/// starts over with their values too.
KernelRuns explore(const KernelContext& context, std::unique_ptr<ExecutionPlan> plan);

/// Runs several blocks together to find global-memory races. Empty if the kernel writes no global memory.
std::optional<KernelRuns> exploreGrid(const KernelContext& context);

/// Runs the kernel on the prover's counterexample, through `host` unless that is null.
KernelRuns replay(const KernelContext& context, const KernelRuns& earlier,
                  const Counterexample& counterexample, const ExecutionPlan* host);

/// Repeats, with all iterations, the first run that skipped part of a long loop. Empty if no run did.
std::optional<KernelRuns> runLoopsWhole(const KernelContext& context, const KernelRuns& earlier);

KernelRuns seedLaunches(const KernelContext& context, std::unique_ptr<ExecutionPlan> plan);

/// The dynamic shared memory limits that host code requests; nullopt if a request is unknown.
std::optional<std::set<std::uint64_t>> optIns(const KernelContext& context, ScenarioRunner& trials);

}  // namespace smemlint::explore
