#pragma once

#include "world.h"

namespace smemlint::exec {

/// Runs until all threads exit, `goal` is reached or the run is cut short.
void interpret(State& state, Environment& world, BranchGoal goal = {});

/// Runs a register-only instruction for the running threads.
void compute(State& state, const Instr& instr);

/// Runs a shuffle, a ballot, a match or a reduction for the running group.
void exchange(State& state, const Instr& instr);

}  // namespace smemlint::exec
