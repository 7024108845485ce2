#pragma once

#include "smemlint/ir/program.h"

/// The steps of simplify(). Each returns whether it changed anything.
namespace smemlint::ir {

bool promoteVariables(Program& program);
bool propagateValues(Program& program);
bool pruneControl(Program& program);

}  // namespace smemlint::ir
