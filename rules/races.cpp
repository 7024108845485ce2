#include "races.h"

namespace smemlint::rules {
namespace {

std::uint32_t commonStatement(const KernelFacts& kernel, const Hazard& race) {
  return kernel.program().commonStatement(kernel.statementOf(race.first), kernel.statementOf(race.second));
}

bool involvesCopy(const Hazard& race) {
  return llvm::any_of(std::array{race.first.action, race.second.action},
                      [](Action action) { return action == Action::Copy || action == Action::AsyncRead; });
}

/// The innermost loop that holds both accesses, or 0.
std::uint32_t loopAround(const KernelFacts& kernel, const Hazard& race) {
  const ir::Program& program = kernel.program();
  std::uint32_t loop = commonStatement(kernel, race);
  while (loop != 0 && !program.statements[loop].loop) loop = program.statements[loop].parent;
  return loop;
}

/// Whether statement `point` lies on the path between the accesses.
bool liesBetween(const KernelFacts& kernel, std::uint32_t point, const Hazard& race) {
  const std::uint32_t first = kernel.statementOf(race.first);
  const std::uint32_t second = kernel.statementOf(race.second);
  if (first < second) return first < point && point <= second;
  // Across a back edge, the point must be in the loop but not between the accesses in the source.
  const std::uint32_t loop = loopAround(kernel, race);
  return first != second && loop < point &&
         (point <= second ||
          (first < point && loop != 0 && kernel.program().commonStatement(loop, point) == loop));
}

bool isExplainedByAlias(const KernelFacts& kernel, const Hazard& race) {
  const auto overlaps = [&](std::uint32_t view) {
    return llvm::any_of(hazardsOf(kernel, Kind::Overwritten), [&](const Hazard* alias) {
      return alias->certainty() >= race.certainty() &&
             (alias->first.view == view || alias->second.view == view);
    });
  };
  return race.first.view != race.second.view && overlaps(race.first.view) && overlaps(race.second.view);
}

/// Whether the race comes from rows that overlap because the array is too small for the block.
bool isExplainedByOverrun(const KernelFacts& kernel, const Hazard& race) {
  return race.first.site == race.second.site &&
         llvm::any_of(hazardsOf(kernel, Kind::OutOfBounds), [&](const Hazard* access) {
           return access->certainty() >= race.certainty() && access->first.site == race.first.site &&
                  access->launchInfo.block == race.launchInfo.block && blockOutgrowsArray(kernel, *access);
         });
}

bool isExplainedByDivergence(const KernelFacts& kernel, const Hazard& race) {
  return llvm::any_of(hazardsOf(kernel, Kind::Divergence),
                      [&](const Hazard* missed) { return followsFrom(kernel, race, *missed); });
}

/// The statements that enclose the later access but not the earlier one, outermost first.
std::vector<std::uint32_t> descent(const KernelFacts& kernel, const Hazard& race) {
  const ir::Program& program = kernel.program();
  const std::uint32_t common = commonStatement(kernel, race);
  std::vector<std::uint32_t> chain;
  for (std::uint32_t at = kernel.statementOf(race.second); at != common; at = program.statements[at].parent)
    chain.insert(chain.begin(), at);
  return chain;
}

std::optional<std::uint32_t> findGap(const KernelFacts& kernel, const Hazard& race) {
  if (race.first.block != race.second.block) return std::nullopt;
  const auto& statements = kernel.program().statements;
  const std::vector<std::uint32_t> chain = descent(kernel, race);
  const auto gap =
      llvm::find_if(chain, [&](std::uint32_t statement) { return statements[statement].insertable; });
  if (gap == chain.end()) return std::nullopt;
  for (std::uint32_t at = *gap; at != 0;) {
    at = statements[at].parent;
    if (kernel.splitStatements.contains(at)) return std::nullopt;
  }
  return *gap;
}

/// Whether a single library call makes both accesses.
bool liesWithinOneCall(const KernelFacts& kernel, const Hazard& race) {
  return kernel.program().statements[commonStatement(kernel, race)].frame >
             kernel.frameOf(race.second.site) &&
         race.first.site != race.second.site && loopBetween(kernel, race) == 0;
}

/// Whether a barrier that cures `leader` would also cure `race`.
bool sharesCause(const KernelFacts& kernel, const Hazard& leader, const Hazard& race) {
  if (std::minmax({kernel.place(leader.first), kernel.place(leader.second)}) ==
      std::minmax({kernel.place(race.first), kernel.place(race.second)}))
    return true;
  const std::uint32_t first = kernel.statementOf(race.first);
  const std::uint32_t second = kernel.statementOf(race.second);
  if (leader.first.block == leader.second.block && race.first.block != race.second.block) return false;
  const std::vector<std::uint32_t> chain = descent(kernel, leader);
  if (chain.empty())
    return first == kernel.statementOf(leader.first) && second == kernel.statementOf(leader.second);
  // One barrier at the end of a loop fixes all races across its back edge.
  const bool bothWrap =
      first > second && kernel.statementOf(leader.first) > kernel.statementOf(leader.second);
  const std::uint32_t loop = loopAround(kernel, race);
  return (bothWrap && loop != 0 && loop == loopAround(kernel, leader)) ||
         (chain.front() <= second && liesBetween(kernel, chain.front(), race));
}

/// Whether the cause's missing barrier lies in the loop whose iterations `race` spans.
bool partsIterations(const KernelFacts& kernel, const RaceCause& cause, const Hazard& race) {
  if (!cause.gap || race.pending || race.first.block != race.second.block ||
      kernel.statementOf(race.first) >= kernel.statementOf(race.second))
    return false;
  const std::uint32_t loop = kernel.site(loopBetween(kernel, race)).statement;
  return loop != 0 && loop != *cause.gap && kernel.program().commonStatement(loop, *cause.gap) == loop;
}

/// The loop whose iterations a race spans, if no barrier at all parts those; else 0.
std::uint32_t loopWithNoBarrier(const KernelFacts& kernel, const Hazard& race) {
  const ir::Program& program = kernel.program();
  const std::uint32_t loop =
      race.update || involvesCopy(race) ? 0 : kernel.site(loopBetween(kernel, race)).statement;
  const auto partsIterations = [&](const ir::Instr& instr) {
    return (instr.op == ir::Op::Barrier || has(instr.op, ir::kHandshake)) &&
           program.commonStatement(loop, kernel.site(instr.site).statement) == loop;
  };
  return loop != 0 && llvm::none_of(program.code, partsIterations) ? loop : 0;
}

/// Whether a race is one lane's read of what another writes, which lockstep would make safe.
bool isLockstepExchange(const RaceCause& cause) {
  const Hazard& race = *cause.races.front();
  const bool reads = llvm::any_of(cause.races, [](const Hazard* each) {
    return each->first.action == Action::Read || each->second.action == Action::Read;
  });
  return reads && !race.update &&
         (cause.kind == RaceCause::Kind::Warp || race.doubts.has(facts::Doubt::LockstepOnly));
}

}  // namespace

bool withinOneStatement(const KernelFacts& kernel, const Hazard& race) {
  return kernel.statementOf(race.first) == kernel.statementOf(race.second);
}

bool followsFrom(const KernelFacts& kernel, const Hazard& race, const Hazard& divergence) {
  const bool keepsInStep = divergence.withinWarp && divergence.second.site != 0;
  return !keepsInStep && divergence.certainty() >= race.certainty() && !race.pending &&
         liesBetween(kernel, kernel.statementOf(divergence.first), race);
}

bool isWithinCollective(const KernelFacts& kernel, const Hazard& race) {
  return kernel.site(race.first.site).collective && kernel.site(race.second.site).collective &&
         withinOneStatement(kernel, race);
}

std::vector<RaceCause> raceCauses(const KernelFacts& kernel, RaceCause::Kind kind) {
  const auto kindOf = [](const Hazard& race) {
    return involvesCopy(race) ? RaceCause::Kind::Copy
           : race.withinWarp  ? RaceCause::Kind::Warp
                              : RaceCause::Kind::Block;
  };
  Hazards races = hazardsOf(kernel, Kind::Race);
  std::erase_if(races, [&](const Hazard* race) {
    return isExplainedByAlias(kernel, *race) || isExplainedByOverrun(kernel, *race) ||
           isExplainedByDivergence(kernel, *race);
  });
  std::ranges::stable_sort(races, {}, [&](const Hazard* race) {
    return std::tuple(race->isGuessed(), kindOf(*race) == RaceCause::Kind::Warp,
                      race->doubts.has(facts::Doubt::LockstepOnly), kernel.statementOf(race->second),
                      !race->update);
  });

  std::vector<RaceCause> causes;
  for (const Hazard* race : races) {
    auto known = llvm::find_if(causes, [&](const RaceCause& cause) {
      return (cause.kind == RaceCause::Kind::Copy || !race->pending) &&
             sharesCause(kernel, *cause.races.front(), *race);
    });
    // Try partsIterations last, because it repeats a simulated run.
    if (known == causes.end())
      known = llvm::find_if(causes, [&](const RaceCause& cause) {
        return cause.kind != RaceCause::Kind::Warp && !cause.races.front()->pending &&
               partsIterations(kernel, cause, *race);
      });
    if (known != causes.end())
      known->races.push_back(race);
    else
      causes.push_back({kindOf(*race), {race}, findGap(kernel, *race)});
  }
  std::erase_if(causes, [&](const RaceCause& cause) { return cause.kind != kind; });
  return causes;
}

Finding raceFinding(const Rule& rule, const KernelFacts& kernel, const RaceCause& cause,
                    std::string_view lack) {
  const Hazard& race = *cause.races.front();
  const bool isLibrarysOwn = liesWithinOneCall(kernel, race);
  const Location& origin = kernel.site(race.first.site).where;
  const std::string earlier = isLibrarysOwn ? lineName(origin, {}) + " within this call"
                                            : lineName(kernel.place(race.first), kernel.place(race.second)) +
                                                  relativeTime(kernel, race);
  std::string message = fmt::format("{}{}, which {} {} at {}, {}", describe(kernel, race, race.second),
                                    stageName(race), firstThread(race), verb(race.first), earlier, lack);
  if (kernel.site(race.first.site).collective && kernel.site(race.second.site).collective) {
    message =
        fmt::format("{} reuses '{}' while {} may still be in the collective at {}, {}", secondThread(race),
                    arrayName(kernel, race.second), firstThread(race), earlier, lack);
  }
  Finding finding = findingFor(rule, kernel, race, race.second.site, std::move(message));
  if (isLibrarysOwn)
    setRoot(finding, finding.origin, lineName(origin, {}));
  else if (!finding.root && isLockstepExchange(cause))
    finding.root = {std::string(kWarpRace.id), kernel.kernel.where};
  else if (const std::uint32_t loop = finding.root ? 0 : loopWithNoBarrier(kernel, race); loop != 0)
    setRoot(finding, kernel.program().statements[loop].where);
  addAccesses(finding, kernel, race);
  for (const Hazard* other : llvm::drop_begin(cause.races)) {
    finding.races.emplace_back(kernel.ownPlace(other->first.site), kernel.ownPlace(other->second.site));
    for (const Event* event : {&other->first, &other->second})
      addSameCause(finding, kernel.place(*event),
                   fmt::format("this access to '{}' races for the same reason", arrayName(kernel, *event)));
  }
  addLaunch(finding, race.launchInfo);
  if (race.first.block == race.second.block) finding.repairs = raceRepairs(kernel, cause);
  return finding;
}

std::string gapName(const Finding& finding, const KernelFacts& kernel, const RaceCause& cause) {
  return "before " + lineName(kernel.program().statements[*cause.gap].where, finding.where);
}

}  // namespace smemlint::rules
