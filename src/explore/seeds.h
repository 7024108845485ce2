#pragma once

#include "smemlint/explore/exploration.h"

namespace smemlint::explore {

/// Finds, for each launch in host code and each of its block shapes, a scenario that reaches it.
class LaunchFinder {
 public:
  LaunchFinder(const KernelContext& context, KernelRuns& into)
      : context_(context), result_(into), trials_(into.trials) {}

  void addLaunches();
  /// Replaces the launches found in host code with an assumed one, for when none of them could be run.
  void assumeLaunch();

 private:
  void addLaunches(llvm::ArrayRef<ir::KernelCallers::Lazy> programs);
  void addLaunch(const ExecutionPlan& host);
  void addOtherShapes(const LaunchOrigin& origin, const std::set<Dim3>& shapes);
  void add(const LaunchOrigin& origin, Scenario scenario = {});
  LaunchOrigin withAssumedShape(const ExecutionPlan* host);

  const KernelContext& context_;
  KernelRuns& result_;
  ScenarioRunner& trials_;
  std::optional<Dim3> constantShape_;  ///< The first constant block shape of any launch, reached or not.
};

}  // namespace smemlint::explore
