#pragma once

#include <optional>

#include "common.h"

/// What the three rules about races share.
namespace smemlint::rules {

/// The races that one missing synchronisation explains.
struct RaceCause {
  enum class Kind : std::uint8_t { Block, Warp, Copy };

  Kind kind = Kind::Block;
  std::vector<const Hazard*> races;  ///< The first is the one to report.
  std::optional<std::uint32_t> gap;  ///< The statement before which the whole block could wait.
};

/// Races between parts of the dynamic buffer that overlap are left to extern-shared-alias.
std::vector<RaceCause> raceCauses(const KernelFacts& kernel, RaceCause::Kind kind);

/// A finding at the later access. `lack` ends the message, as in "with no barrier between".
Finding raceFinding(const Rule& rule, const KernelFacts& kernel, const RaceCause& cause,
                    std::string_view lack);

/// Where the cause's gap is, as in "before line 9".
std::string gapName(const Finding& finding, const KernelFacts& kernel, const RaceCause& cause);

/// What might cure the races, the least first.
std::vector<Repair> raceRepairs(const KernelFacts& kernel, const RaceCause& cause);

/// Whether the two accesses belong to one statement, which no barrier can enter.
bool withinOneStatement(const KernelFacts& kernel, const Hazard& race);
/// Whether a barrier that would part the accesses is there, and only some threads miss it.
bool followsFrom(const KernelFacts& kernel, const Hazard& race, const Hazard& divergence);
/// Whether both accesses come from one call of a collective in the source.
bool isWithinCollective(const KernelFacts& kernel, const Hazard& race);

}  // namespace smemlint::rules
