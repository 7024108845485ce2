#pragma once

#include "smemlint/launch/formula.h"

namespace smemlint::launch {

/// The comparisons that a condition branches on.
std::set<symbolic::Term> testsOf(const symbolic::Terms& terms, symbolic::Term condition);

/// Splits a launch by the constants that the operands at `positions` can be.
std::vector<LaunchAlternative> splitByConstants(symbolic::Terms& terms, const symbolic::LaunchTerms& launch,
                                                llvm::ArrayRef<unsigned> positions);

}  // namespace smemlint::launch
