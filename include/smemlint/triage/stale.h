#pragma once

#include <span>

#include "smemlint/triage/triage.h"

namespace smemlint::triage {

/// True if the run would see every finding in the file.
using Coverage = std::function<bool(const std::string& file)>;

/// Notices on the baseline entries and comments that hide nothing, and on misspelt rules.
std::vector<LocatedMessage> findStaleSuppressions(const Results& results, const Coverage& covers,
                                                  std::span<const std::string_view> rules,
                                                  const TriagePolicy& policy, SourceTexts& sources);

/// Drops the baseline entries that this run was able to recheck.
void forgetExamined(Baseline& baseline, const Results& results, const Coverage& covers,
                    const TriagePolicy& policy, SourceTexts& sources);

}  // namespace smemlint::triage
