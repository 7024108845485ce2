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

/// The value that a model should give a term. With none, any modest positive number will do.
struct Preference {
  Term term = kNoTerm;
  std::optional<std::int64_t> usual;
};

/// Asks Z3 whether all conditions can hold together. Queries use linear integer arithmetic, with other
/// operations as range-bounded uninterpreted functions. So Impossible is sound, but Possible may be spurious.
Satisfiability checkSat(const Terms& terms, llvm::ArrayRef<Term> conditions, Memo& answers,
                        ProofBudget& budget);

/// Finds values under which all conditions hold, as near to the preferences as they allow; earlier ones count
/// for more. A run must still confirm the values.
SolverResult findModel(const Terms& terms, llvm::ArrayRef<Term> conditions, llvm::ArrayRef<Term> wanted,
                       llvm::ArrayRef<Preference> preferences, Memo& answers, ProofBudget& budget);

}  // namespace smemlint::symbolic
