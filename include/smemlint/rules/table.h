#pragma once

#include "smemlint/model/rule.h"

namespace smemlint::rules {

/// The one table behind the command line, SARIF and the docs.
std::span<const Rule* const> allRules();

}  // namespace smemlint::rules
