#pragma once

#include "smemlint/support/memo.h"
#include "smemlint/symbolic/terms.h"

namespace smemlint::symbolic {

enum class Satisfiability : std::uint8_t { Impossible, Possible, Undecided };

struct Answer {
  Satisfiability verdict = Satisfiability::Undecided;
  std::vector<std::int64_t> values;  ///< Of the wanted terms, if the conditions are possible.
  std::uint64_t steps = 0;           ///< What it took to find out.
};

/// The only door to Z3. Queries are linear integer arithmetic; any other operation becomes a function of
/// which only the range is known, so "impossible" can be trusted and "possible" cannot.
class Solver {
 public:
  explicit Solver(Memo& answers) : answers_(answers) {}

  /// Whether all conditions can hold together.
  Answer check(const Terms& terms, llvm::ArrayRef<Term> conditions, llvm::ArrayRef<Term> wanted,
               Budget& budget);

 private:
  Memo& answers_;
};

}  // namespace smemlint::symbolic
