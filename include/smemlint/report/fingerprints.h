#pragma once

#include "smemlint/report/formats.h"

namespace smemlint::report {

std::string hashOf(std::string_view key);

/// A unique id per finding that stays stable across commits.
std::vector<std::string> fingerprints(const std::vector<Finding>& findings, const ReportContext& context);

}  // namespace smemlint::report
