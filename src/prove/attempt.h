#pragma once

#include "checker.h"
#include "smemlint/symbolic/executor.h"

namespace smemlint::prove {

/// One try at a proof, for one slice and one launch.
class Attempt {
 public:
  Attempt(const Slice& slice, const facts::LaunchCase& launch, SymbolicExecutor::Scaling scaling,
          Solver& solver, Budget& budget);

  /// Discharges the obligations that the constructor has traced.
  bool check();
  [[nodiscard]] const Obligations& obligations() const { return obligations_; }

  /// Whether it failed on two stores of which the slice has dropped a value, so that they might agree.
  [[nodiscard]] bool lacksValues() const;
  /// The obligation that failed.
  [[nodiscard]] ir::Ledger explain() const;
  /// What the obligations take for granted.
  [[nodiscard]] ir::Ledger premises() const;
  /// InputTable that break the failed obligation and are small enough to run.
  std::optional<facts::Suspicion> suspicion();
  /// The launch once for each value of an argument that must be a power of two; none if there is no such
  /// argument.
  std::vector<facts::LaunchCase> cases();

 private:
  /// The indices of the integer parameters that the slice reads.
  [[nodiscard]] std::vector<std::uint32_t> integerParameters() const;

  const Slice& slice_;
  facts::LaunchCase launch_;
  Solver& solver_;
  Budget& budget_;
  Terms terms_;
  PerThreadValues lanes_;
  SymbolicExecutor executor_;
  Obligations obligations_;
  std::optional<Failure> failure_;
};

}  // namespace smemlint::prove
