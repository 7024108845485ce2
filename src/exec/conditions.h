#pragma once

#include "state.h"

namespace smemlint::exec {

/// How far a thread's condition is from the wanted value, judged by the comparisons behind it.
Miss measure(const State& state, ir::Value condition, bool wanted, Thread thread);

}  // namespace smemlint::exec
