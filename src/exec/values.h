#pragma once

#include "state.h"

/// The instructions that only compute, run for the running group.
namespace smemlint::exec {

/// Arithmetic, a Guess or a View.
void compute(State& state, const ir::Instr& instr);

}  // namespace smemlint::exec
