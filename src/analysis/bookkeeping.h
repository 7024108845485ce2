#pragma once

#include "smemlint/explore/exploration.h"

/// Records the limits of a kernel's model and runs in its ledger.
namespace smemlint::analysis {

/// `plan` is the kernel's address slice.
void enterCode(const ir::PointsTo& pointsTo, const exec::ExecutionPlan& plan, facts::KernelFacts& facts);
void enterRuns(const ir::Kernel& kernel, const explore::KernelRuns& runs, ir::Ledger& ledger);
void enterGridRuns(const explore::KernelRuns& runs, ir::Ledger& ledger);
/// Records the hazards that block a proof, whether or not a rule reports them.
void enterHazards(const facts::KernelFacts& kernel, ir::Ledger& ledger);

}  // namespace smemlint::analysis
