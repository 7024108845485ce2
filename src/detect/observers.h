#pragma once

#include <memory>

#include "smemlint/detect/detect.h"

/// One observer for each kind of hazard, each in its own file.
namespace smemlint::detect {

using exec::Access;
using exec::ExecutionPlan;
using exec::RunState;
using exec::SharedStep;
using exec::Thread;
using Kind = facts::Hazard::Kind;

class Detector : public exec::Observer {
 public:
  Detector(const ExecutionPlan& plan, Observations& seen) : plan(plan), seen(seen) {}

  /// Called for each observation, of any kind, once the run is over and its taint is complete. Returns false
  /// for one that the rules leave alone.
  virtual bool confirm(const RunState& /*runState*/, const exec::Scenario& /*scenario*/,
                       Observation& /*observation*/) {
    return true;
  }

 protected:
  const ExecutionPlan& plan;
  Observations& seen;
};

using MakeDetector = std::unique_ptr<Detector>(const ExecutionPlan& plan, Observations& seen);

MakeDetector watchAliases;
MakeDetector watchAlignment;
MakeDetector watchRaceFreedom;
MakeDetector watchBarrierFaults;
MakeDetector watchBounds;
MakeDetector watchClusterExits;
MakeDetector watchDivergence;
MakeDetector watchEscapes;
MakeDetector watchGlobalRaces;
MakeDetector watchInitialization;
MakeDetector watchLifetimes;
MakeDetector watchMasks;
MakeDetector watchProxies;
MakeDetector watchRaces;

/// Whether a condition orders two numbers somewhere, as a test of an index against a size does.
bool comparesSizes(const ExecutionPlan& plan, ir::Value condition);

facts::Event eventOf(const Access& access);

/// Gives an event the name through which an instruction reached the dynamic buffer.
void nameView(const RunState& runState, Pc pc, facts::Event& event);
/// For an address that has lost its view: names it after the last part of the dynamic buffer to start before
/// it.
void nameByOffset(const RunState& runState, facts::Event& event);

}  // namespace smemlint::detect
