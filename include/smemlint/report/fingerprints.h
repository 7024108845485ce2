#pragma once

#include <string>
#include <vector>

#include "smemlint/report/formats.h"

namespace smemlint::report {

/// One for each finding, all different, by which a service recognises it in the next commit.
std::vector<std::string> fingerprints(const std::vector<Finding>& findings, const Context& context);

}  // namespace smemlint::report
