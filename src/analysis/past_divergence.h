#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "smemlint/analysis/examine.h"

namespace smemlint::analysis {

/// Whether a run has paired barriers wrongly. From there on, it shows only consequences.
bool losesStep(const facts::KernelFacts& kernel);

/// Examines the kernel without the barriers that put it out of step, and gives `use` the races and overruns
/// that lie wholly behind those. They stay however the divergence is cured.
void examinePastDivergence(const facts::KernelFacts& kernel, const ir::Launchers& launchers, Task task,
                           launch::HostCache& hosts, llvm::function_ref<void(const facts::KernelFacts&)> use);

}  // namespace smemlint::analysis
