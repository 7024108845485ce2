#pragma once

#include "smemlint/model/rule.h"

namespace smemlint::rules {

std::span<const Rule* const> allRules();

}  // namespace smemlint::rules
