#pragma once

#include "smemlint/analysis/analyze.h"
#include "smemlint/facts/facts.h"
#include "smemlint/facts/proof.h"

namespace smemlint::analysis {

/// How far a kernel was examined, and what stood in the way.
/// Whether all of the kernel is modelled, and the explorer saw nothing that a proof would contradict.
bool deservesProof(const facts::KernelFacts& kernel);

KernelResult summarize(const facts::KernelFacts& kernel, const facts::Proof& proof);

}  // namespace smemlint::analysis
