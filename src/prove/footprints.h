#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <set>

#include "smemlint/ir/program.h"
#include "smemlint/symbolic/lanes.h"
#include "smemlint/symbolic/obligations.h"

namespace smemlint::prove {

using namespace symbolic;

/// Positions in a list of accesses, the lower first.
using Pairs = std::set<std::pair<std::size_t, std::size_t>>;

/// The bytes within which accesses to an object are taken to stay.
std::int64_t capacityOf(const ir::SharedObject& object);

/// Lays out which threads may touch which bytes, and returns the pairs of accesses that this cannot clear.
/// All of the phase's accesses go to the given object.
Pairs overlaps(const Phase& phase, const ir::SharedObject& object, const Terms& terms, PerThreadValues& lanes,
               Budget& budget);

}  // namespace smemlint::prove
