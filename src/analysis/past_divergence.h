#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "smemlint/analysis/examine.h"

namespace smemlint::analysis {

/// The facts that the rules need to report only `hazards`.
facts::KernelFacts withHazards(const facts::KernelFacts& all, std::vector<facts::Hazard> hazards);

/// Whether divergence left threads having passed different numbers of barriers, so later hazards are
/// unreliable.
bool losesStep(const facts::KernelFacts& kernel);

/// Examines the kernel without its divergent barriers, and passes `use` the races and out-of-bounds accesses
/// that come after them.
void examinePastDivergence(const facts::KernelFacts& kernel, const ir::KernelCallers& launchers,
                           KernelTask task, launch::HostSliceCache& hosts,
                           llvm::function_ref<void(const facts::KernelFacts&)> use);

}  // namespace smemlint::analysis
