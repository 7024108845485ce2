#pragma once

#include "smemlint/facts/proof.h"
#include "smemlint/ir/slice.h"
#include "smemlint/support/memo.h"

namespace smemlint::prove {

struct Options {
  std::uint64_t steps = 0;
  bool suspects = true;  ///< Whether to look for a counterexample when the proof fails.
};

std::uint64_t stepsFor(std::uint32_t instantiations, bool thorough);

/// Proves that no launch has a shared-memory race or a divergent barrier, or names the obstacle. Uses
/// argument values only if the general proof fails. See docs/proofs.md. `memo` only saves time.
facts::Proof prove(const ir::Program& kernel, const ir::Slicer& slicer,
                   llvm::ArrayRef<facts::LaunchCase> launches, const Options& options, Memo* memo = nullptr);

}  // namespace smemlint::prove
