#pragma once

#include "smemlint/explore/counterexample.h"
#include "smemlint/ir/ledger.h"

namespace smemlint::prove {

using explore::Counterexample;
using symbolic::LaunchCase;

/// The result of trying to prove a kernel free of races, barrier faults and overruns.
struct Proof {
  bool holds = false;
  std::vector<LaunchCase> launches;  ///< The launches that the proof covers.
  ir::Ledger ledger;                 ///< The proof's assumptions, or why it failed.
  std::vector<Counterexample> counterexamples;
  bool lacksValues = false;  ///< The prover did not know the values of two racing stores.
};

}  // namespace smemlint::prove
