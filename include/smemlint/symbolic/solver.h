#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <memory>
#include <vector>

#include "smemlint/symbolic/solver_cache.h"
#include "smemlint/symbolic/terms.h"

namespace smemlint::symbolic {

/// The only door to Z3. Queries are linear integer arithmetic; any other operation becomes a function of
/// which only the range is known, so "impossible" can be trusted and "possible" cannot.
class Solver {
 public:
  /// Thrown at a new question after some that the transcripts have answered, which Z3 would have had to hear.
  struct OffScript {};

  /// It adds to the transcripts, if there are any, and `follows` says whether it may answer from them.
  Solver(SolverCache* transcripts, bool follows);
  ~Solver();
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;

  /// Whether all conditions can hold together.
  Answer check(const Terms& terms, llvm::ArrayRef<Term> conditions, llvm::ArrayRef<Term> wanted,
               Budget& budget);

 private:
  struct Context;

  SolverCache* transcripts_;
  bool follows_;
  SolverCache::Digest asked_;
  std::unique_ptr<Context> context_;  ///< Made on first use, since most files need none.
};

}  // namespace smemlint::symbolic
