#pragma once

#include <set>
#include <utility>

#include "smemlint/explore/trials.h"

namespace smemlint::analysis {

/// The pairs of shared objects of which one may hold a value across a use of the other, the lower index
/// first. The runs show which elements a write replaces; the code adds the paths that no run took.
std::set<std::pair<std::uint32_t, std::uint32_t>> findLiveTogether(const explore::Trials& trials);

}  // namespace smemlint::analysis
