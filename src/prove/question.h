#pragma once

#include <llvm/ADT/ArrayRef.h>

#include "smemlint/prove/transcripts.h"
#include "terms.h"

namespace smemlint::prove {

/// Identifies a question to the solver, with those before it, whatever numbers its terms have.
Transcripts::Digest digestOf(Transcripts::Digest before, const Terms& terms, llvm::ArrayRef<Term> conditions,
                             llvm::ArrayRef<Term> wanted);

}  // namespace smemlint::prove
