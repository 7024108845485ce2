#pragma once

#include "smemlint/explore/trials.h"

namespace smemlint::explore {

/// Makes a launch ready for a run of several blocks: chooses those, and gives each pointer argument a buffer
/// of its own unless the host is seen to pass one twice.
void spreadOverGrid(const ExecutionPlan& plan, const LaunchOrigin& origin, Scenario::Blocks extent,
                    Launch& launch);

/// Whether the kernel reads a built-in along an axis. Libraries read them all, so only their first counts.
bool readsAxis(const ir::Program& program, ir::Builtin builtin, unsigned axis);

}  // namespace smemlint::explore
