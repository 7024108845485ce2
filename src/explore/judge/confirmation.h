#pragma once

#include "doubts.h"

/// Runs on larger slices, which settle what the usual slice leaves open about a hazard.
namespace smemlint::explore {

/// A hazard with the trial that shows it best.
struct Judgement {
  facts::Hazard hazard;
  const Trial* trial;
  const Observation* seen;
};

/// Code often loads and shuffles more than it needs. A read of garbage counts only if other garbage in its
/// place changes what the kernel stores.
void dropUnusedReads(const KernelContext& context, Trials& trials, std::vector<Judgement>& judgements,
                     ir::Ledger& ledger);

/// The usual slice has no stores to global memory, so it misses the order that a flag or a lock there gives
/// the threads of one block.
void dropRacesOrderedByFlags(const KernelContext& context, Trials& trials, std::vector<Judgement>& judgements,
                             ir::Ledger& ledger);

}  // namespace smemlint::explore
