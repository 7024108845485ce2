#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "smemlint/ir/dim3.h"
#include "smemlint/ir/ledger.h"

namespace smemlint::facts {

/// A block shape and some fixed arguments; everything else is unconstrained.
struct LaunchCase {
  Dim3 block;
  std::map<std::uint32_t, std::int64_t> arguments;  ///< By index into Program::params.
  std::optional<Dim3> grid;  ///< Grid and cluster are set only for a proof by simulation.
  std::optional<Dim3> cluster;

  auto operator<=>(const LaunchCase&) const = default;
};

/// Inputs under which the prover suspects a bug; a run must confirm it.
struct SuspectInputs {
  LaunchCase launch;
  std::array<std::int64_t, 3> blockIndex{};
};

/// The result of trying to prove a kernel free of races and barrier faults.
struct Proof {
  bool holds = false;
  std::vector<LaunchCase> launches;  ///< The launches that the proof covers.
  ir::Ledger ledger;                 ///< The proof's assumptions, or why it failed.
  std::optional<SuspectInputs> suspicion;
  bool lacksValues = false;  ///< The prover did not know the values of two racing stores.
};

}  // namespace smemlint::facts
