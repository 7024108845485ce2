#pragma once

#include <span>

#include "smemlint/facts/facts.h"
#include "smemlint/model/finding.h"

namespace smemlint::rules {

/// Gives a finding that follows from one of another rule the root of that one. They need their hazards.
void linkSymptoms(const facts::KernelFacts& kernel, std::span<Finding> findings);

}  // namespace smemlint::rules
