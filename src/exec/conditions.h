#pragma once

#include "state.h"

namespace smemlint::exec {

/// How far a thread's condition is from the wanted value, judged by the comparisons behind it.
FailedPrecondition measure(const State& state, ir::Value condition, bool wanted, Thread thread);

/// A condition on data may only test a flag in which an earlier comparison was stored, as in `last = ticket
/// == gridDim.x - 1`. Adds the latest comparisons of the same inputs. Only for a run of one thread.
void addEarlierComparisons(const State& state, FailedPrecondition& failure);

}  // namespace smemlint::exec
