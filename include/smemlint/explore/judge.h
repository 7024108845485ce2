#pragma once

#include "smemlint/explore/exploration.h"

/// Decides how sure each hazard is. Nothing else lowers the severity of a finding.
namespace smemlint::explore {

enum class InputOrigin : std::uint8_t {
  Ordinary,
  OfProver,
  Degenerate,  ///< The prover's, and some input had to be zero or negative.
};

/// Merges what the runs observed into hazards, each with the run that shows it best and that run's
/// doubts. Notes undecided observations in `ledger`.
std::vector<facts::Hazard> judge(const KernelContext& context, const Architecture& target,
                                 const std::shared_ptr<KernelRuns>& runs, InputOrigin inputs,
                                 ir::Ledger& ledger);

}  // namespace smemlint::explore
