#pragma once

#include "smemlint/scenarios/exploration.h"

/// Decides how sure each hazard is. Nothing else lowers the severity of a finding.
namespace smemlint::judge {

enum class Inputs : std::uint8_t { Ordinary, OfProver };

/// Merges what the runs observed. Each hazard comes with the run that shows it best, and with the gravest
/// doubt that applies to it there. What was observed and could not be decided goes into the ledger.
std::vector<facts::Hazard> judge(const scenarios::Subject& subject, const Architecture& target,
                                 const std::shared_ptr<scenarios::Exploration>& runs, Inputs inputs,
                                 ir::Ledger& ledger);

/// The doubt about the sizes of a kernel's shared variables; null if there is none.
const facts::Doubt* doubtSizes(const ir::Kernel& kernel);

std::vector<const facts::Doubt*> allDoubts();

}  // namespace smemlint::judge
