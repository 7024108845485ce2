#pragma once

#include "smemlint/explore/trials.h"

namespace smemlint::explore {

/// Chooses the blocks of a grid run, and gives each pointer argument its own buffer unless the host aliases
/// it.
void spreadOverGrid(const ExecutionPlan& plan, const LaunchOrigin& origin, Scenario::GridExtent extent,
                    Launch& launch);

/// True if code outside libraries reads a built-in along an axis.
bool readsAxis(const ir::Program& program, ir::Builtin builtin, unsigned axis);

}  // namespace smemlint::explore
