#pragma once

#include "state.h"

namespace smemlint::exec {

/// One thread's access outside shared memory.
struct NonSharedAccess {
  Thread thread = 0;
  std::int64_t address = 0;
  bool everyThread = false;
  std::optional<std::int64_t> initial;  ///< A global variable's initial value.
};

/// The environment of a run: the GPU for a kernel, or inputs and libraries for host code.
class Environment {
 public:
  virtual ~Environment() = default;

  /// Runs an instruction whose effect depends on the environment.
  virtual void execute(const Instr& instr) = 0;
  virtual void access(const Instr& instr) = 0;
  /// Adds a taint to all memory of the run that a store may reach.
  virtual void taintTargets(Pc store, Taint taint) = 0;
  /// Whether the run is to go on as if a failed precondition had held. May add to the failure's taint.
  virtual bool excuses(FailedPrecondition& failure) = 0;
};

std::unique_ptr<Environment> makeDeviceWorld(State& state, const Launch& launch);
std::unique_ptr<Environment> makeHostWorld(State& state, std::uint32_t kernel);

/// Turns data taint into input taint. Host inputs beyond the table's limit are tainted as data, but all
/// threads of a kernel see one value.
Taint hostDataAsInput(Taint taint);

/// The input value of a parameter that no caller supplies.
TaintedValue parameterInput(State& state, const Instr& instr, bool onDevice);

/// Runs an Unknown instruction, which yields an input or a hash of its operands.
void computeUnknown(State& state, const Instr& instr);

/// What a store or an atomic leaves in memory that held `old`.
std::int64_t storedValue(const State& state, const Instr& instr, Thread thread, std::int64_t old);

}  // namespace smemlint::exec
