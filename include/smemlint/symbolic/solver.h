#pragma once

#include "smemlint/support/memo.h"
#include "smemlint/symbolic/terms.h"

namespace smemlint::symbolic {

enum class Satisfiability : std::uint8_t { Impossible, Possible, Undecided };

struct SolverResult {
  Satisfiability verdict = Satisfiability::Undecided;
  std::vector<std::int64_t> values;  ///< The wanted terms' values, if satisfiable.
  std::uint64_t steps = 0;           ///< The query's cost.
};

/// Asks Z3 whether all conditions can hold together. Queries use linear integer arithmetic, with other
/// operations as range-bounded uninterpreted functions. So Impossible is sound, but Possible may be spurious.
SolverResult checkSat(const Terms& terms, llvm::ArrayRef<Term> conditions, llvm::ArrayRef<Term> wanted,
                      Memo& answers, ProofBudget& budget);

/// Like checkSat, but where the model gets a product or the like wrong, fixes one operand and asks again. A
/// run must still confirm the values.
SolverResult findModel(Terms& terms, std::vector<Term> conditions, llvm::ArrayRef<Term> wanted, Memo& answers,
                       ProofBudget& budget);

}  // namespace smemlint::symbolic
