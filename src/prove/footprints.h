#pragma once

#include "smemlint/symbolic/lanes.h"
#include "smemlint/symbolic/obligations.h"

namespace smemlint::prove {

using namespace symbolic;

/// Pairs of indices into BarrierInterval::accesses, lower index first.
using Pairs = std::set<std::pair<std::size_t, std::size_t>>;

/// The size in bytes within which accesses to an object are assumed to stay.
std::int64_t capacityOf(const ir::SharedObject& object);

/// The pairs of accesses in which different threads may touch the same byte. All accesses must go to
/// `object`.
Pairs overlaps(const BarrierInterval& phase, const ir::SharedObject& object, const Terms& terms,
               PerThreadValues& lanes, ProofBudget& budget);

}  // namespace smemlint::prove
