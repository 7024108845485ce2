#pragma once

#include <tuple>

#include "smemlint/model/result.h"

namespace smemlint::triage {

/// Where a range starts. Instantiations and macros may give one access different ends.
using Place = std::tuple<std::string, std::uint32_t, std::uint32_t>;

inline Place placeOf(const Location& where) { return {where.file, where.line, where.column}; }

/// Indices of the findings that show one bug, most severe first.
using FindingGroup = std::vector<std::size_t>;

/// Groups a rule's findings that share a location or are the two sides of one race. Sorted by location.
std::vector<FindingGroup> groupByCause(const std::vector<Finding>& findings);

/// Returns finding `member` with the races of its whole group.
Finding mergeCause(const std::vector<Finding>& findings, const FindingGroup& cause, std::size_t member);

/// Keeps the first most severe finding per root cause; the rest become related locations.
void mergeByRoot(std::vector<Finding>& findings);

/// Maps warp-race to shared-race, since one missing barrier can cause either.
std::string_view familyOf(const Finding& finding);

std::string_view plainKernelName(std::string_view kernel);

/// Ranks verdicts; the highest wins when files, builds or instantiations disagree about a kernel.
int rankOf(const KernelResult& kernel);

}  // namespace smemlint::triage
