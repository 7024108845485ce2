#pragma once

#include "smemlint/scenarios/exploration.h"

namespace smemlint::scenarios {

/// Finds the ways in which a kernel is started: for each launch in the host code, the scenarios in which it
/// happens with each of its block shapes.
class StartFinder {
 public:
  StartFinder(const Subject& subject, Exploration& into)
      : subject_(subject), result_(into), trials_(into.trials) {}

  void addLaunches();
  /// In place of the launches, if none of them could be run.
  void assumeLaunch();

 private:
  void addLaunches(llvm::ArrayRef<ir::Launchers::Lazy> programs);
  void addLaunch(const Plan& host);
  void addOtherShapes(const Source& source, const std::set<Dim3>& shapes);
  bool add(const Source& source, Scenario scenario = {});
  Source withAssumedShape(const Plan* host);

  const Subject& subject_;
  Exploration& result_;
  Trials& trials_;
  std::optional<Dim3> constantShape_;  ///< Of a launch that may turn out to be out of reach.
};

}  // namespace smemlint::scenarios
