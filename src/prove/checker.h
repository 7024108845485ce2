#pragma once

#include "footprints.h"
#include "smemlint/symbolic/slice.h"
#include "smemlint/symbolic/solver.h"

namespace smemlint::prove {

struct UnprovedObligation {
  Pc first = ir::kNoPc;
  Pc second = ir::kNoPc;         ///< kNoPc unless it is a race.
  std::vector<Term> conditions;  ///< The conditions that break the obligation; empty if undecided.
};

/// The first race or convergence goal that cannot be proved. Tries address ranges first, then the solver.
std::optional<UnprovedObligation> firstFailure(const ProofSlice& slice, const Obligations& obligations,
                                               Terms& terms, PerThreadValues& lanes, Memo& answers,
                                               ProofBudget& budget);

}  // namespace smemlint::prove
