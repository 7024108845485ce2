#pragma once

#include "smemlint/explore/counterexample.h"
#include "smemlint/support/memo.h"
#include "smemlint/symbolic/executor.h"

namespace smemlint::explore {

/// All paths of a slice, for one arbitrary thread of one launch.
class SymbolicRun {
 public:
  SymbolicRun(const symbolic::ProofSlice& slice, const symbolic::LaunchCase& launch,
              symbolic::SymbolicExecutor::StrideHandling scaling, Memo& answers,
              symbolic::ProofBudget& budget);

  [[nodiscard]] const symbolic::LaunchCase& launch() const { return launch_; }
  [[nodiscard]] const symbolic::Obligations& obligations() const { return obligations_; }
  [[nodiscard]] const symbolic::Terms& terms() const { return terms_; }

  /// Finds inputs that meet the conditions and are small enough to run, with sizes near `usualSize` if given.
  std::optional<Counterexample> solve(std::vector<symbolic::Term> conditions,
                                      std::optional<std::int64_t> usualSize = std::nullopt);

 protected:
  const symbolic::ProofSlice& slice_;
  symbolic::LaunchCase launch_;
  Memo& answers_;
  symbolic::ProofBudget& budget_;
  symbolic::Terms terms_;
  symbolic::PerThreadValues lanes_;
  symbolic::SymbolicExecutor executor_;
  symbolic::Obligations obligations_;
};

}  // namespace smemlint::explore
