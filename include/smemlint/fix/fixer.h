#pragma once

#include <functional>
#include <vector>

#include "smemlint/fix/project.h"

namespace smemlint::fix {

/// Whether a fix may be used at all.
using Filter = std::function<bool(const Fix&)>;

/// Leaves each finding the first of its fixes that survives a recheck, or none.
void keepVerifiedFixes(Project& project, std::vector<Finding>& findings, const Filter& allowed);

/// Edits the project in memory until no error or warning has a fix that survives a recheck. `reported` gives
/// the findings of the project as it stands. Returns the number of fixes made.
std::size_t applyFixes(Project& project, const std::function<std::vector<Finding>()>& reported,
                       const Filter& allowed);

}  // namespace smemlint::fix
