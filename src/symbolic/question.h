#pragma once

#include <llvm/ADT/ArrayRef.h>

#include "smemlint/symbolic/solver_cache.h"
#include "smemlint/symbolic/terms.h"

namespace smemlint::symbolic {

/// Identifies a question to the solver, with those before it, whatever numbers its terms have.
SolverCache::Digest digestOf(SolverCache::Digest before, const Terms& terms, llvm::ArrayRef<Term> conditions,
                             llvm::ArrayRef<Term> wanted);

}  // namespace smemlint::symbolic
