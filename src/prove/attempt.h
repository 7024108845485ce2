#pragma once

#include "bounds.h"
#include "smemlint/explore/symbolic_run.h"
#include "smemlint/prove/proof.h"

namespace smemlint::prove {

/// One try at a proof, for one slice and one launch.
class ProofAttempt : public explore::SymbolicRun {
 public:
  using SymbolicRun::SymbolicRun;

  /// The first race or divergence that cannot be ruled out.
  std::optional<UnprovedObligation> checkOrder();
  UnprovedBounds checkBounds();

  /// What the attempt has taken for granted.
  [[nodiscard]] ir::Ledger premises() const;

  /// Splits the launch by the values of an argument that must be a power of two. Empty if no argument must.
  std::vector<LaunchCase> cases();
};

}  // namespace smemlint::prove
