#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <memory>
#include <vector>

#include "terms.h"

namespace smemlint::prove {

/// The only door to Z3. Queries are linear integer arithmetic; any other operation becomes a function of
/// which only the range is known, so "impossible" can be trusted and "possible" cannot.
class Solver {
 public:
  enum class Verdict : std::uint8_t { Impossible, Possible, Undecided };

  struct Answer {
    Verdict verdict = Verdict::Undecided;
    std::vector<std::int64_t> values;  ///< Of the wanted terms, if possible.
  };

  Solver();
  ~Solver();
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;

  /// Whether all conditions can hold together.
  Answer check(const Terms& terms, llvm::ArrayRef<Term> conditions, llvm::ArrayRef<Term> wanted,
               Budget& budget);

 private:
  struct Context;

  std::unique_ptr<Context> context_;  ///< Made on first use, since most files need none.
};

}  // namespace smemlint::prove
