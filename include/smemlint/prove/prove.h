#pragma once

#include <llvm/ADT/ArrayRef.h>

#include "smemlint/facts/proof.h"
#include "smemlint/ir/slice.h"
#include "smemlint/support/memo.h"

namespace smemlint::prove {

struct Options {
  std::uint64_t steps = 0;
  bool suspects = true;  ///< Whether to look for inputs that break what cannot be shown.
};

/// The steps for one of so many instantiations, so that hundreds of them stay bearable.
std::uint64_t stepsFor(std::uint32_t instantiations, bool thorough);

/// Shows that a kernel has no race on shared memory and no divergent barrier in any of the launches, or says
/// what stands in the way. It uses their arguments only where it cannot do without them. docs/proofs.md
/// states what a proof assumes. The memo only saves time.
facts::Proof prove(const ir::Program& kernel, const ir::Slicer& slicer,
                   llvm::ArrayRef<facts::LaunchCase> launches, const Options& options, Memo* memo = nullptr);

}  // namespace smemlint::prove
