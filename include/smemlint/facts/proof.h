#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "smemlint/ir/dim3.h"
#include "smemlint/ir/ledger.h"

namespace smemlint::facts {

/// A block shape and some of the arguments; all else may be anything.
struct LaunchCase {
  Dim3 block;
  std::map<std::uint32_t, std::int64_t> arguments;  ///< By index into Program::params.
  std::optional<Dim3> grid;                         ///< This and the next only for a proof by runs.
  std::optional<Dim3> cluster;

  auto operator<=>(const LaunchCase&) const = default;
};

/// Inputs under which the prover suspects a bug. It is no witness until a scenario has replayed it.
struct Suspicion {
  LaunchCase launch;
  std::array<std::int64_t, 3> blockIndex{};
};

/// What came of the attempt to show that a kernel has no race and no fault at a barrier.
struct Proof {
  bool holds = false;
  std::vector<LaunchCase> launches;  ///< For which it holds.
  ir::Ledger ledger;                 ///< What it takes for granted, or why it does not hold.
  std::optional<Suspicion> suspicion;
  bool lacksValues = false;  ///< Two stores clash, and the prover did not know what they store.
};

}  // namespace smemlint::facts
