#pragma once

#include "smemlint/fix/project.h"

namespace smemlint::fix {

using Filter = std::function<bool(const Fix&)>;

/// Keeps, of each finding's fixes, only the first that removes it on reanalysis and adds no new problem.
void keepVerifiedFixes(EditedProject& project, std::vector<Finding>& findings, const Filter& allowed);

/// Applies fixes in memory until no error or warning has one that passes reanalysis, and returns how many.
/// `reported` gives the project's current findings.
std::size_t applyFixes(EditedProject& project, const std::function<std::vector<Finding>()>& reported,
                       const Filter& allowed);

}  // namespace smemlint::fix
