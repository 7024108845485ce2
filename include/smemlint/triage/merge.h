#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "smemlint/model/finding.h"

/// The one place where findings become one. A rule only states a finding's partner and its root.
namespace smemlint::triage {

/// Where a range starts. Instantiations and macros may give one access different ends.
using Place = std::tuple<std::string, std::uint32_t, std::uint32_t>;

inline Place placeOf(const Location& where) { return {where.file, where.line, where.column}; }

/// Indices of the findings that show one bug. The first is the one to report: the most severe.
using Cause = std::vector<std::size_t>;

/// Findings of a rule share a cause if they lie at one place, or are each other's partners. The causes come
/// in order of place.
std::vector<Cause> groupByCause(const std::vector<Finding>& findings);

/// One member of a cause, with the races of all: instantiations may race in different ways.
Finding mergeCause(const std::vector<Finding>& findings, const Cause& cause, std::size_t member);

/// Leaves the first and gravest of the findings that have one root, with the others among its related places.
void mergeByRoot(std::vector<Finding>& findings);

/// The gravest rule under which the same cause may be reported. One missing barrier may stay within a warp
/// in one instantiation and not in another.
std::string_view familyOf(const Finding& finding);

/// Without template arguments.
std::string_view plainKernelName(std::string_view kernel);

}  // namespace smemlint::triage
