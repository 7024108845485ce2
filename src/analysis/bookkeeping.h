#pragma once

#include "smemlint/explore/exploration.h"

/// Writes into a kernel's ledger what its code and its runs leave open.
namespace smemlint::analysis {

/// `plan` is the slice of its addresses.
void enterCode(const ir::PointsTo& pointsTo, const exec::ExecutionPlan& plan, facts::KernelFacts& facts);
void enterRuns(const ir::Kernel& kernel, const explore::Exploration& runs, ir::Ledger& ledger);
/// The hazards that a proof would deny, or that break its conditions, whether or not a rule reports them.
void enterGridRuns(const explore::Exploration& runs, ir::Ledger& ledger);
void enterHazards(const facts::KernelFacts& kernel, ir::Ledger& ledger);

}  // namespace smemlint::analysis
