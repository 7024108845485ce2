#pragma once

#include "smemlint/ir/slice.h"
#include "smemlint/prove/proof.h"
#include "smemlint/support/memo.h"

namespace smemlint::prove {

struct ProverOptions {
  std::uint64_t steps = 0;
  bool suspects = true;  ///< Whether to look for a counterexample when the proof fails.
};

std::uint64_t stepsFor(std::uint32_t instantiations, bool thorough);

/// Proves that no launch has a shared-memory race, a divergent barrier or an overrun, or says why it cannot.
/// Tries arbitrary arguments first, then each launch's constants, then its formula. `memo` is a cache. See
/// docs/proofs.md.
Proof prove(const ir::Program& kernel, const ir::Slicer& slicer, llvm::ArrayRef<LaunchCase> launches,
            const ProverOptions& options, Memo* memo = nullptr);

}  // namespace smemlint::prove
