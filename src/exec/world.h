#pragma once

#include "state.h"

namespace smemlint::exec {

/// One thread's part in an access outside its own variables and shared memory.
struct OuterAccess {
  Thread thread = 0;
  std::int64_t address = 0;
  bool everyThread = false;
  std::optional<std::int64_t> initial;  ///< What the definition of a global variable puts there.
};

/// What lies outside the code of a run: a GPU and a launch, or the host's user and libraries.
class World {
 public:
  virtual ~World() = default;

  /// Runs an instruction that only this world knows, or whose value it supplies.
  virtual void execute(const ir::Instr& instr) = 0;
  virtual void access(const ir::Instr& instr) = 0;
  /// Adds a taint to all memory of the run that a store may reach.
  virtual void taintTargets(Pc store, Taint taint) = 0;
  /// Whether the run is to go on as if a failed precondition had held. May add to the failure's taint.
  virtual bool excuses(FailedPrecondition& failure) = 0;
};

/// A parameter for which no caller gives a value.
Word parameterInput(State& state, const ir::Instr& instr, bool onDevice);

/// An Unknown: an input, or a function of its operands that yields data.
void computeUnknown(State& state, const ir::Instr& instr);

/// What a store or an atomic leaves in memory that held `old`.
std::int64_t storedValue(const State& state, const ir::Instr& instr, Thread thread, std::int64_t old);

}  // namespace smemlint::exec
