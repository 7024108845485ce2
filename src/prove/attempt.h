#pragma once

#include "bounds.h"
#include "smemlint/prove/proof.h"
#include "smemlint/symbolic/executor.h"

namespace smemlint::prove {

/// One try at a proof, for one slice and one launch.
class ProofAttempt {
 public:
  ProofAttempt(const ProofSlice& slice, const LaunchCase& launch, SymbolicExecutor::StrideHandling scaling,
               Memo& answers, ProofBudget& budget);

  [[nodiscard]] const LaunchCase& launch() const { return launch_; }
  [[nodiscard]] const Obligations& obligations() const { return obligations_; }

  /// The first race or divergence that cannot be ruled out.
  std::optional<UnprovedObligation> checkOrder();
  UnprovedBounds checkBounds();

  /// What the attempt has taken for granted.
  [[nodiscard]] ir::Ledger premises() const;

  /// Finds values that meet the conditions of a failure and are small enough to run.
  std::optional<Counterexample> counterexample(std::vector<Term> conditions);

  /// Splits the launch by the values of an argument that must be a power of two. Empty if no argument must.
  std::vector<LaunchCase> cases();

 private:
  const ProofSlice& slice_;
  LaunchCase launch_;
  Memo& answers_;
  ProofBudget& budget_;
  Terms terms_;
  PerThreadValues lanes_;
  SymbolicExecutor executor_;
  Obligations obligations_;
};

}  // namespace smemlint::prove
