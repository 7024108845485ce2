#pragma once

#include "smemlint/ir/program.h"

namespace smemlint::ir {

/// Replaces each mbarrier test that is retried until it passes with a wait. Returns whether any was found.
bool waitInsteadOfRetrying(Program& program);

}  // namespace smemlint::ir
