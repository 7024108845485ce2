#pragma once

#include "smemlint/model/finding.h"

namespace smemlint::rules {

/// The help that agrees with one way to write a repair; empty if the finding's own does with all of them.
std::string adviceFor(const Finding& finding, const Repair& repair, const Fix& fix);

}  // namespace smemlint::rules
