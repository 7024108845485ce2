#pragma once

#include <llvm/ADT/STLExtras.h>

#include "smemlint/detect/detect.h"

namespace smemlint::detect {

using namespace exec;
using ir::Action;
using ir::Instr;
using ir::Op;
using Kind = facts::Hazard::Kind;

class Detector : public Observer {
 public:
  Detector(const ExecutionPlan& plan, Observations& seen) : plan(plan), seen(seen) {}

  /// Called after the run for every observation of any kind. Returns false to drop the observation.
  virtual bool confirm(const RunState&, const Scenario&, Observation&) { return true; }

 protected:
  const ExecutionPlan& plan;
  Observations& seen;
};

using MakeDetector = std::unique_ptr<Detector>(const ExecutionPlan& plan, Observations& seen);

MakeDetector watchAliases;
MakeDetector watchAlignment;
MakeDetector watchAssertions;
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

/// True if a condition may contain `<` or `<=`, as a bounds test does.
bool comparesSizes(const ExecutionPlan& plan, ir::Value condition);

facts::Event eventOf(const Access& access);

/// Names an event's array after the pointer variable through which `pc` accessed dynamic shared memory.
void nameView(const RunState& state, Pc pc, facts::Event& event);
/// Names an event's array after the nearest pointer variable at or before its offset.
void nameByOffset(const RunState& state, facts::Event& event);

}  // namespace smemlint::detect
