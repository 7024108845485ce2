#pragma once

#include "common.h"

namespace smemlint::rules {

/// The races that one missing synchronisation explains.
struct RaceCause {
  enum class Kind : std::uint8_t { Block, Warp, Copy };

  Kind kind = Kind::Block;
  Hazards races;                     ///< The races; the first is the one reported.
  std::optional<std::uint32_t> gap;  ///< The statement before which a barrier could go.
};

/// Groups races by cause, leaving out those that another rule explains.
std::vector<RaceCause> raceCauses(const KernelFacts& kernel, RaceCause::Kind kind);

/// A finding at the later access. `lack` ends the message, as in "with no barrier between".
Finding raceFinding(const Rule& rule, const KernelFacts& kernel, const RaceCause& cause,
                    std::string_view lack);

/// Where the missing barrier could go, as in "before line 9".
std::string gapName(const Finding& finding, const KernelFacts& kernel, const RaceCause& cause);

/// Candidate repairs for the races, smallest first.
std::vector<Repair> raceRepairs(const KernelFacts& kernel, const RaceCause& cause);

bool withinOneStatement(const KernelFacts& kernel, const Hazard& race);
/// Whether the race is a symptom of a divergent barrier between its accesses.
bool followsFrom(const KernelFacts& kernel, const Hazard& race, const Hazard& divergence);
bool isWithinCollective(const KernelFacts& kernel, const Hazard& race);

}  // namespace smemlint::rules
