#pragma once

#include "smemlint/show/show.h"

namespace smemlint::show {

/// A reproducer with nothing but its tool and its outcome.
Reproducer expectedOutcome(const facts::KernelFacts& kernel, const facts::Hazard& hazard);

}  // namespace smemlint::show
