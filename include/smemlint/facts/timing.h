#pragma once

#include "smemlint/facts/witness.h"

/// Phrases that say when a hazard happens. Each may be empty.
namespace smemlint::facts {

/// The user's loop in which the two events fall into different iterations; 0 if none.
ir::SiteId loopBetween(const KernelFacts& kernel, const Hazard& hazard);

/// When `first` happens, as seen from `second`: ` in the previous iteration`
std::string relativeTime(const KernelFacts& kernel, const Hazard& hazard);

/// When `first` (0) or `second` (1) happens: ` in the 3rd iteration of the loop at line 7`
std::string absoluteTime(const KernelFacts& kernel, const Hazard& hazard, unsigned part);

/// ` in stage 2`
std::string stageName(const Hazard& hazard);

}  // namespace smemlint::facts
