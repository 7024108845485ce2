#pragma once

#include "state.h"

namespace smemlint::exec {

/// A shuffle, a ballot, a match or a reduction, among the lanes of the running group.
void exchange(State& state, const ir::Instr& instr);

}  // namespace smemlint::exec
