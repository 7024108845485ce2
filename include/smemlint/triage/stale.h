#pragma once

#include <span>

#include "smemlint/triage/triage.h"

namespace smemlint::triage {

/// Notices on the baseline entries and comments that hide nothing, and on misspelt rules. `covered` are the
/// files and folders in which the run sees all that there is to find.
std::vector<Remark> findStaleSuppressions(const Results& results, std::span<const std::string> covered,
                                          std::span<const std::string_view> rules, const Policy& policy,
                                          Sources& sources);

}  // namespace smemlint::triage
