#pragma once

#include "smemlint/ir/limits.h"
#include "smemlint/symbolic/launch_case.h"

namespace smemlint::launch {

/// A launch in a table of its own, with the ranges that its condition gives. Throws ProofDeclined if that
/// takes too many steps, since the copy may order its tests otherwise.
struct NarrowedLaunch {
  explicit NarrowedLaunch(const symbolic::LaunchSpec& spec, const symbolic::OperandValues& fixed = {})
      : launch(assumeLaunch(terms, spec, fixed)) {}

  symbolic::ProofBudget budget{limits::kNarrowingSteps};
  symbolic::Terms terms{1, budget};
  std::optional<symbolic::AssumedLaunch> launch;  ///< Empty if it is impossible.
};

}  // namespace smemlint::launch
