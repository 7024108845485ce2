#pragma once

#include <span>

#include "smemlint/triage/triage.h"

namespace smemlint::triage {

/// Whether the run sees all that there is to find in a file.
using Coverage = std::function<bool(const std::string& file)>;

/// Notices on the baseline entries and comments that hide nothing, and on misspelt rules.
std::vector<Remark> findStaleSuppressions(const Results& results, const Coverage& covers,
                                          std::span<const std::string_view> rules, const Policy& policy,
                                          Sources& sources);

/// Drops the entries whose bugs the results would show if they were still there.
void forgetExamined(Baseline& baseline, const Results& results, const Coverage& covers, const Policy& policy,
                    Sources& sources);

}  // namespace smemlint::triage
