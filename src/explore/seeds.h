#pragma once

#include "smemlint/explore/exploration.h"

namespace smemlint::explore {

/// Finds the ways in which a kernel is started: for each launch in the host code, the scenarios in which it
/// happens with each of its block shapes.
class LaunchSeeder {
 public:
  LaunchSeeder(const KernelContext& context, Exploration& into)
      : context_(context), result_(into), trials_(into.trials) {}

  void addLaunches();
  /// In place of the launches, if none of them could be run.
  void assumeLaunch();

 private:
  void addLaunches(llvm::ArrayRef<ir::Launchers::Lazy> programs);
  void addLaunch(const ExecutionPlan& host);
  void addOtherShapes(const LaunchOrigin& origin, const std::set<Dim3>& shapes);
  bool add(const LaunchOrigin& origin, Scenario scenario = {});
  LaunchOrigin withAssumedShape(const ExecutionPlan* host);

  const KernelContext& context_;
  Exploration& result_;
  Trials& trials_;
  std::optional<Dim3> constantShape_;  ///< Of a launch that may turn out to be out of reach.
};

}  // namespace smemlint::explore
