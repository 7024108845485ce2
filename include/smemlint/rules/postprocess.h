#pragma once

#include <span>

#include "smemlint/facts/facts.h"
#include "smemlint/model/finding.h"

namespace smemlint::rules {

/// Gives each finding that is a symptom of another the same root cause.
void linkSymptoms(const facts::KernelFacts& kernel, std::span<Finding> findings);

/// The help text that matches a fix; empty to keep the finding's own.
std::string adviceFor(const Finding& finding, const Repair& repair, const Fix& fix);

}  // namespace smemlint::rules
