#pragma once

#include "checker.h"

namespace smemlint::prove {

/// The accesses that are not shown to stay inside their arrays.
struct UnprovedBounds {
  std::set<Pc> onData;                     ///< The index or its guard comes from data.
  std::optional<UnprovedObligation> open;  ///< The first of the others.
};

/// Checks each access by ranges, and then with the solver. The dynamic buffer is left out if `dynamicBytes`
/// is kNoTerm.
UnprovedBounds checkBounds(const ProofSlice& slice, const Obligations& obligations, Term dynamicBytes,
                           Terms& terms, PerThreadValues& lanes, Memo& answers, ProofBudget& budget);

}  // namespace smemlint::prove
