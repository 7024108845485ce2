#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <memory>

#include "smemlint/facts/proof.h"
#include "smemlint/ir/program.h"

namespace smemlint::prove {

class Solver;

/// Shows that the kernels of one file have no race on shared memory and no divergent barrier, or declines.
/// docs/proofs.md states what a proof assumes.
class Prover {
 public:
  Prover();
  ~Prover();
  Prover(const Prover&) = delete;
  Prover& operator=(const Prover&) = delete;

  /// A proof holds for all of the launches. It uses their arguments only where it cannot do without them.
  facts::Proof prove(const ir::Program& kernel, llvm::ArrayRef<facts::LaunchCase> launches);

 private:
  std::unique_ptr<Solver> solver_;
  std::uint64_t spent_ = 0;
};

}  // namespace smemlint::prove
