#pragma once

#include "smemlint/explore/exploration.h"

/// Fills a kernel's ledger: the list of assumptions and analysis limits that decides its verdict.
namespace smemlint::analysis {

/// Records the unmodelled code and unresolved addresses. `plan` is the kernel, sliced to compute addresses.
void enterCode(const ir::PointsTo& pointsTo, const exec::ExecutionPlan& plan, facts::KernelFacts& facts);
void enterRuns(const explore::KernelRuns& runs, facts::KernelFacts& facts);
void enterGridRuns(const explore::KernelRuns& runs, ir::Ledger& ledger);
/// Records the hazards that block a proof, whether or not a rule reports them.
void enterHazards(const facts::KernelFacts& kernel, ir::Ledger& ledger);

}  // namespace smemlint::analysis
