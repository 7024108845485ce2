#pragma once

#include "smemlint/analysis/analyze.h"
#include "smemlint/facts/facts.h"

namespace smemlint::analysis {

/// How far a kernel was examined, and what stood in the way.
KernelResult summarize(const facts::KernelFacts& kernel);

}  // namespace smemlint::analysis
