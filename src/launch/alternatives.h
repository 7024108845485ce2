#pragma once

#include "smemlint/launch/formula.h"

namespace smemlint::launch {

/// The comparisons that a condition branches on.
std::set<symbolic::Term> testsOf(const symbolic::Terms& terms, symbolic::Term condition);
std::vector<symbolic::Term> symbolsUnder(const symbolic::Terms& terms, llvm::ArrayRef<symbolic::Term> roots);

/// Drops the tests of `condition` that share no input with `operands`, even by way of other tests.
symbolic::Term partBearingOn(symbolic::Terms& terms, symbolic::Term condition,
                             llvm::ArrayRef<symbolic::Term> operands);

/// Splits a launch by the constants that the operands at `positions` can be.
std::vector<LaunchAlternative> splitByConstants(symbolic::Terms& terms, const symbolic::LaunchTerms& launch,
                                                llvm::ArrayRef<unsigned> positions);

}  // namespace smemlint::launch
