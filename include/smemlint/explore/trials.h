#pragma once

#include <deque>

#include "smemlint/explore/block_runner.h"
#include "smemlint/ir/stated_launch.h"
#include "smemlint/launch/hosts.h"

namespace smemlint::explore {

using exec::ExecutionPlan;
using exec::Launch;
using exec::Scenario;
using ir::Pc;
using Failures = std::vector<exec::FailedPrecondition>;

struct LaunchOrigin {
  const ExecutionPlan* host = nullptr;  ///< The launching host code; null if none is known.
  std::optional<Dim3> shape;            ///< Overrides the host's block shape.
  bool shapeAssumed = false;
  bool shapeChosen = false;  ///< The host picks the shape from constants.
  /// If set, the run looks only for this hazard kind, and keeps inputs that break a precondition.
  std::optional<facts::Hazard::Kind> only;
  bool isExact = false;            ///< The run keeps its inputs even if they put an index out of bounds.
  Pc brokenAssertion = ir::kNoPc;  ///< An assertion of the kernel that no inputs of this launch can meet.
};

bool readsBuiltin(const ExecutionPlan& plan, ir::Builtin builtin);
/// How many iterations let a loop reuse what an earlier one used: two, and one more for each group of copies
/// that a wait leaves pending.
std::uint32_t iterationsToWrap(const ExecutionPlan& plan, Pc loop);
facts::LaunchDescription describeLaunch(const LaunchOrigin& origin, const Launch& launch);

/// One simulation of a kernel (a "trial"): its inputs and what it observed.
struct ScenarioRun {
  LaunchOrigin origin;
  Scenario scenario;
  Launch launch;
  exec::Run run;
  detect::Observations seen;
  exec::Taint unmet = 0;  ///< Inputs whose values still violate a precondition.
  std::vector<exec::InputTable::Input> inputs;
  bool launchGuessed = false;    ///< Only an unlikely result of unmodelled code reaches the launch.
  bool launchesLeftOut = false;  ///< The launch statement may make launches that no trial covers.
  bool failedGuard = false;      ///< Host code went on past a guard, be it one on unrelated inputs.
};

struct FailedAssertion {
  Pc where = ir::kNoPc;
  LaunchOrigin origin;
  Scenario scenario;
  Dim3 block;
};

/// The step limits for one kernel's runs, which depend only on the kernel.
struct StepBudget {
  static StepBudget of(const ir::Kernel& kernel);

  bool full = true;
  std::uint64_t trials = 0;
  std::uint64_t search = 0;
  std::uint64_t longLoop = 0;
  std::uint64_t solver = 0;  ///< For each question about host code.
};

/// Simulates a kernel on sample inputs (scenarios), adjusting those that break a precondition.
class ScenarioRunner {
 public:
  ScenarioRunner(const ir::Kernel& kernel, UserLaunch stated, const ExecutionPlan& plan,
                 std::shared_ptr<BlockRunner> runner, launch::HostSliceCache& hosts);

  /// Repairs `scenario` to meet the host's preconditions and returns its launches: the first of each shape,
  /// then the last, then those with other arguments.
  std::vector<Launch> launches(const LaunchOrigin& origin, Scenario& scenario);
  /// Fixes at 32 an input that sets both blockDim.x and blockDim.y and is no kernel argument, since it is
  /// probably a queried warp size. Returns true if such an input exists.
  bool assumeWarpWideRows(const Launch& launch);
  /// Runs one block. Null if the launch does not happen or an earlier trial is equivalent.
  const ScenarioRun* run(const LaunchOrigin& origin, Scenario scenario);
  /// Runs a scenario as it is, and does not keep the trial. Empty if host code does not make the launch.
  std::optional<ScenarioRun> runAside(const LaunchOrigin& origin, const Scenario& scenario);
  /// Changes the inputs of `near` until `thread` takes the branch direction `goal`, and runs the block.
  const ScenarioRun* pursue(const ScenarioRun& near, exec::BranchGoal goal, exec::Thread thread);
  /// Changes `scenario` so that `host` passes its guards and makes its launch with the `wanted` operands.
  /// Returns false if the solver finds no way.
  bool solveHost(const ExecutionPlan& host, const launch::OperandValues& wanted, Scenario& scenario);
  /// Whether the launch is in sight, and its host code keeps every size among `inputs` below some limit.
  bool hostLimits(const LaunchOrigin& origin, const Scenario& scenario, const Launch& launch,
                  exec::Taint inputs);
  std::optional<Scenario> aimAt(const LaunchOrigin& origin, Dim3 shape);
  [[nodiscard]] bool fits(const LaunchOrigin& origin);
  /// Repeats a trial under an observer, on the same or a larger slice.
  exec::Run repeat(const ScenarioRun& trial, const ExecutionPlan& plan, exec::Observer& observer,
                   std::optional<exec::RunOptions::PoisonedRead> garbage = std::nullopt);
  /// Repeats a trial under the detectors, with another schedule.
  detect::ObservedRun watchAgain(const ScenarioRun& trial, const ExecutionPlan& plan,
                                 Scenario::FlagSchedule signals);

  /// Runs a launch exactly as a trial would, and reports every event.
  void trace(const Scenario& scenario, const Launch& launch, const ExecutionPlan& plan,
             exec::Observer& observer);

  [[nodiscard]] const ExecutionPlan& plan() const { return plan_; }
  [[nodiscard]] BlockRunner& runner() const { return *runner_; }
  [[nodiscard]] const StepBudget& effort() const { return effort_; }
  [[nodiscard]] bool exhausted() const { return trialWork_ > effort_.trials; }
  [[nodiscard]] bool searchExhausted() const { return searchWork_ > effort_.search; }
  /// True if two stores conflicted, and the runs did not compute whether they store equal values.
  [[nodiscard]] bool lacksValues() const;
  /// For each launch and assertion of the kernel, the first scenario that has failed it.
  [[nodiscard]] const std::vector<FailedAssertion>& failedAssertions() const { return failedAssertions_; }
  [[nodiscard]] const std::deque<ScenarioRun>& all() const { return trials_; }

 private:
  struct HostRun {
    std::vector<Launch> launches;
    Failures failures;
    bool guessed = false;
    bool partial = false;
    bool failedGuard = false;
    std::set<exec::Taint> guards;
  };

  struct CachedHostRun {
    HostRun run;
    exec::InputTable::Readings readings;
    std::vector<std::pair<Pc, std::uint64_t>> inputKeys;  ///< The input that each instruction has read.

    std::uint64_t work = 0;
  };

  bool keepDistinct(std::vector<Launch>& launches) const;
  Launch assumedLaunch(const Scenario& scenario);
  void checkLaunch(const LaunchOrigin& origin, Launch& launch, Failures& failures) const;
  void settleBoxes(const ExecutionPlan& host, Launch& launch);
  const CachedHostRun& runOnce(const ExecutionPlan& host, Scenario scenario);
  /// The launch that a scenario selects, spread over its grid; null if host code makes no such valid launch.
  Launch* launchOf(HostRun& host, const LaunchOrigin& origin, const Scenario& scenario) const;
  HostRun runHost(const LaunchOrigin& origin, const Scenario& scenario);
  HostRun repairHost(const LaunchOrigin& origin, Scenario& scenario);
  std::optional<Failures> probe(const LaunchOrigin& origin, const Scenario& scenario, exec::Thread thread,
                                exec::BranchGoal goal);
  bool passGuards(const LaunchOrigin& origin, Scenario& scenario);
  bool isRepairable(const exec::FailedPrecondition& failure, const LaunchOrigin& origin,
                    const Scenario& scenario, const Launch& launch);
  [[nodiscard]] exec::RunOptions optionsFor(const Scenario& scenario, const Launch& launch) const;
  [[nodiscard]] bool repeats(const ScenarioRun& earlier, const Scenario& scenario,
                             const Launch& launch) const;

  const ir::Kernel& kernel_;
  UserLaunch stated_;
  const ExecutionPlan& plan_;
  std::shared_ptr<BlockRunner> runner_;
  launch::HostSliceCache& hosts_;
  StepBudget effort_;
  unsigned solutionsLeft_;
  bool askedOverBudget_ = false;
  std::set<std::pair<const ExecutionPlan*, launch::OperandValues>> unsolved_;
  std::vector<FailedAssertion> failedAssertions_;
  std::set<Pc> certainOverruns_;           ///< The accesses that overrun whenever they are reached.
  std::vector<std::uint32_t> parameters_;  ///< Indices of the non-pointer parameters that the slice reads.
  std::map<const ExecutionPlan*, std::vector<Launch>> launchesOfOtherSizes_;
  std::map<std::pair<const ExecutionPlan*, Scenario>, CachedHostRun> hostRuns_;
  exec::InputTable inputs_;
  std::deque<ScenarioRun> trials_;
  std::uint64_t trialWork_ = 0;
  std::uint64_t searchWork_ = 0;
};

}  // namespace smemlint::explore
