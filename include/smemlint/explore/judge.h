#pragma once

#include "smemlint/explore/exploration.h"

/// Decides how sure each hazard is. Nothing else lowers the severity of a finding.
namespace smemlint::explore {

enum class InputOrigin : std::uint8_t { Ordinary, OfProver };

/// Merges the runs' observations into hazards, each with its best witness and its gravest doubt. Undecided
/// observations go into the ledger.
std::vector<facts::Hazard> judge(const KernelContext& context, const Architecture& target,
                                 const std::shared_ptr<KernelRuns>& runs, InputOrigin inputs,
                                 ir::Ledger& ledger);

/// The doubt about the sizes of a kernel's shared variables; null if there is none.
const facts::Doubt* doubtSizes(const ir::Kernel& kernel);
const facts::Doubt* doubtUnknownCode();

std::vector<const facts::Doubt*> allDoubts();

}  // namespace smemlint::explore
