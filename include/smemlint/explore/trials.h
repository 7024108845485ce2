#pragma once

#include <deque>
#include <functional>

#include "smemlint/detect/detect.h"
#include "smemlint/explore/block_runner.h"
#include "smemlint/ir/stated_launch.h"
#include "smemlint/launch/hosts.h"

namespace smemlint::explore {

using exec::ExecutionPlan;
using exec::Launch;
using exec::Scenario;
using ir::Pc;

/// Where a kernel's launches come from.
struct LaunchOrigin {
  const ExecutionPlan* host = nullptr;  ///< Null if there is no launch in sight.
  std::optional<Dim3> shape;            ///< In place of the host's.
  bool shapeAssumed = false;
  bool shapeChosen =
      false;  ///< The host picks it from constants, so that none of its shapes is an assumption.
  /// The one kind of hazard that a run with unusual values is made for. It is not repaired.
  std::optional<facts::Hazard::Kind> only;
};

facts::LaunchDescription describeLaunch(const LaunchOrigin& origin, const Launch& launch);

/// One run of the whole block.
struct Trial {
  LaunchOrigin origin;
  Scenario scenario;
  Launch launch;
  exec::Run run;
  detect::Observations seen;
  exec::Taint unmet = 0;  ///< The inputs for which no values were found that meet the preconditions.
  std::vector<exec::InputTable::Input> inputs;
  bool launchGuessed = false;  ///< The likeliest values of code that was not understood lead past the launch.
  bool launchesLeftOut = false;  ///< The same statement may make others, which no trial has.
};

/// The steps that a kernel may take. It follows from the kernel alone.
struct Effort {
  static Effort of(const ir::Kernel& kernel);

  bool full = true;
  std::uint64_t trials = 0;
  std::uint64_t search = 0;
  std::uint64_t longLoop = 0;
};

/// Runs one kernel under scenarios, repairing those that break a precondition, within a budget of steps.
class Trials {
 public:
  Trials(const ir::Kernel& kernel, StatedLaunch stated, const ExecutionPlan& plan,
         std::shared_ptr<BlockRunner> runner);

  /// The launches that a source makes in a scenario, which is repaired as far as the host code demands. Of a
  /// loop's: the first with each shape, then the last, then those with other arguments.
  std::vector<Launch> launches(const LaunchOrigin& origin, Scenario& scenario);
  /// Portable host code looks the size of a warp up, and divides its block into rows of that width. So an
  /// input that gives both, and is no argument of the kernel, is 32 from now on. Returns whether there is
  /// one.
  bool assumeWarpWideRows(const Launch& launch);
  /// Null if the source makes no such launch, or if an earlier trial has shown all that this one would.
  const Trial* run(const LaunchOrigin& origin, Scenario scenario);
  /// Looks for a scenario near a trial's in which a branch goes a given way, and runs it.
  const Trial* pursue(const Trial& near, exec::Goal goal, exec::Thread thread);
  /// Looks for a scenario in which the host launches with a given shape.
  std::optional<Scenario> aimAt(const LaunchOrigin& origin, Dim3 shape);
  [[nodiscard]] bool fits(const LaunchOrigin& origin);
  /// Runs a trial again in front of an observer, on its own slice or a larger one.
  exec::Run repeat(const Trial& trial, const ExecutionPlan& plan, exec::Observer& observer,
                   std::optional<exec::BlockOptions::Garbage> garbage = std::nullopt);
  /// Likewise, in front of the detectors and in another schedule.
  detect::WatchedRun watchAgain(const Trial& trial, const ExecutionPlan& plan, Scenario::Signals signals);

  /// Runs a launch step for step as a trial would, with every event.
  void trace(const Scenario& scenario, const Launch& launch, const ExecutionPlan& plan,
             exec::Observer& observer);

  [[nodiscard]] const ExecutionPlan& plan() const { return plan_; }
  [[nodiscard]] BlockRunner& runner() const { return *runner_; }
  [[nodiscard]] const Effort& effort() const { return effort_; }
  [[nodiscard]] bool exhausted() const { return trialWork_ > effort_.trials; }
  [[nodiscard]] bool searchExhausted() const { return searchWork_ > effort_.search; }
  /// Whether two stores have clashed whose values the plan lacks.
  [[nodiscard]] bool lackValues() const;
  [[nodiscard]] const std::deque<Trial>& all() const { return trials_; }

 private:
  struct HostRun {
    std::vector<Launch> launches;
    std::vector<exec::FailedPrecondition> failures;
    bool guessed = false;
    bool partial = false;
  };

  /// A search comes by the same scenario again and again.
  struct KnownRun {
    HostRun run;
    exec::InputTable::Readings readings;
    std::uint64_t work = 0;
  };

  bool keepDistinct(std::vector<Launch>& launches) const;
  Launch assumedLaunch(const Scenario& scenario);
  void checkLaunch(const LaunchOrigin& origin, Launch& launch,
                   std::vector<exec::FailedPrecondition>& failures) const;
  void settleBoxes(const ExecutionPlan& host, Launch& launch);
  HostRun runOnce(const ExecutionPlan& host, Scenario scenario);
  HostRun runHost(const LaunchOrigin& origin, const Scenario& scenario);
  HostRun repairHost(const LaunchOrigin& origin, Scenario& scenario);
  std::optional<std::vector<exec::FailedPrecondition>> probe(const LaunchOrigin& origin,
                                                             const Scenario& scenario, exec::Thread thread,
                                                             exec::Goal goal);
  [[nodiscard]] exec::BlockOptions optionsFor(const Scenario& scenario, const Launch& launch) const;
  [[nodiscard]] bool repeats(const Trial& earlier, const Scenario& scenario, const Launch& launch) const;

  const ir::Kernel& kernel_;
  StatedLaunch stated_;
  const ExecutionPlan& plan_;
  std::shared_ptr<BlockRunner> runner_;
  Effort effort_;
  std::vector<std::uint32_t> parameters_;  ///< The numbers among them that the plan reads.
  std::map<const ExecutionPlan*, std::vector<Launch>> launchesOfOtherSizes_;
  std::map<std::pair<const ExecutionPlan*, Scenario>, KnownRun> hostRuns_;
  exec::InputTable inputs_;
  std::deque<Trial> trials_;
  std::uint64_t trialWork_ = 0;
  std::uint64_t searchWork_ = 0;
};

}  // namespace smemlint::explore
