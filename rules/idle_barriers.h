#pragma once

#include <vector>

#include "smemlint/ir/program.h"

namespace smemlint::rules {

/// The barriers in a kernel's own body that order nothing: on no path does one object get an access before
/// and an access after of which one writes. They can all go at once. This rests on no run, so it holds for
/// any input.
std::vector<ir::SiteId> idleBarriers(const ir::Program& program);

}  // namespace smemlint::rules
