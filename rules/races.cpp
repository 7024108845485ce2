#include "races.h"

namespace smemlint::rules {
namespace {

std::uint32_t statementOf(const KernelFacts& kernel, const Event& event) {
  return kernel.site(event.site).statement;
}

bool involvesCopy(const Hazard& race) {
  return llvm::any_of(std::array{race.first.action, race.second.action}, [](Event::Action action) {
    return action == Event::Action::Copy || action == Event::Action::AsyncRead;
  });
}

/// The innermost loop that holds both accesses, or 0.
std::uint32_t loopAround(const KernelFacts& kernel, const Hazard& race) {
  const ir::Program& program = kernel.program();
  std::uint32_t loop =
      program.commonStatement(statementOf(kernel, race.first), statementOf(kernel, race.second));
  while (loop != 0 && !program.statements[loop].loop) loop = program.statements[loop].parent;
  return loop;
}

/// Whether threads pass the start of a statement on their way from the first access to the second.
bool liesBetween(const KernelFacts& kernel, std::uint32_t point, const Hazard& race) {
  const std::uint32_t first = statementOf(kernel, race.first);
  const std::uint32_t second = statementOf(kernel, race.second);
  if (first < second) return first < point && point <= second;
  // Across a back edge, it must lie in the loop, and not between the two in the text.
  const std::uint32_t loop = loopAround(kernel, race);
  return first != second && loop < point &&
         (point <= second ||
          (first < point && loop != 0 && kernel.program().commonStatement(loop, point) == loop));
}

bool isExplainedByAlias(const KernelFacts& kernel, const Hazard& race) {
  const auto overlaps = [&](std::uint32_t view) {
    return llvm::any_of(hazardsOf(kernel, Hazard::Kind::Overwritten), [&](const Hazard* alias) {
      return alias->certainty() >= race.certainty() &&
             (alias->first.view == view || alias->second.view == view);
    });
  };
  return race.first.view != race.second.view && overlaps(race.first.view) && overlaps(race.second.view);
}

/// In an array that is too small for the block, the end of one row is the start of the next.
bool isExplainedByOverrun(const KernelFacts& kernel, const Hazard& race) {
  return race.first.site == race.second.site &&
         llvm::any_of(hazardsOf(kernel, Hazard::Kind::OutOfBounds), [&](const Hazard* stray) {
           return stray->certainty() >= race.certainty() && stray->first.site == race.first.site &&
                  stray->launchInfo.block == race.launchInfo.block && blockOutgrowsArray(kernel, *stray);
         });
}

bool isExplainedByDivergence(const KernelFacts& kernel, const Hazard& race) {
  return llvm::any_of(hazardsOf(kernel, Hazard::Kind::Divergence),
                      [&](const Hazard* missed) { return followsFrom(kernel, race, *missed); });
}

/// The statements from the innermost that holds both accesses, exclusive, down to the later access.
std::vector<std::uint32_t> descent(const KernelFacts& kernel, const Hazard& race) {
  const ir::Program& program = kernel.program();
  const std::uint32_t common =
      program.commonStatement(statementOf(kernel, race.first), statementOf(kernel, race.second));
  std::vector<std::uint32_t> chain;
  for (std::uint32_t at = statementOf(kernel, race.second); at != common; at = program.statements[at].parent)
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

/// Whether one call into a library makes both accesses, so that its other callers have the same race.
bool liesWithinOneCall(const KernelFacts& kernel, const Hazard& race) {
  const ir::Program& program = kernel.program();
  const std::uint32_t common =
      program.commonStatement(statementOf(kernel, race.first), statementOf(kernel, race.second));
  return program.statements[common].frame > kernel.frameOf(race.second.site) &&
         race.first.site != race.second.site && loopBetween(kernel, race) == 0;
}

/// Whether a barrier that cures `leader` would also cure `race`.
bool sharesCause(const KernelFacts& kernel, const Hazard& leader, const Hazard& race) {
  const auto place = [&](const Event& event) { return kernel.place(event.site); };
  if (std::minmax({place(leader.first), place(leader.second)}) ==
      std::minmax({place(race.first), place(race.second)}))
    return true;
  const std::uint32_t first = statementOf(kernel, race.first);
  const std::uint32_t second = statementOf(kernel, race.second);
  if (leader.first.block == leader.second.block && race.first.block != race.second.block) return false;
  const std::vector<std::uint32_t> chain = descent(kernel, leader);
  if (chain.empty())
    return first == statementOf(kernel, leader.first) && second == statementOf(kernel, leader.second);
  // One barrier at the end of a loop parts all that an iteration does from the next.
  const bool bothWrap =
      first > second && statementOf(kernel, leader.first) > statementOf(kernel, leader.second);
  const std::uint32_t loop = loopAround(kernel, race);
  return (bothWrap && loop != 0 && loop == loopAround(kernel, leader)) ||
         (chain.front() <= second && liesBetween(kernel, chain.front(), race));
}

/// Whether the barrier that a cause lacks would stand in the loop whose iterations another race spans.
bool partsIterations(const KernelFacts& kernel, const RaceCause& cause, const Hazard& race) {
  if (!cause.gap || race.pending || race.first.block != race.second.block ||
      statementOf(kernel, race.first) >= statementOf(kernel, race.second))
    return false;
  const std::uint32_t loop = kernel.site(loopBetween(kernel, race)).statement;
  return loop != 0 && loop != *cause.gap && kernel.program().commonStatement(loop, *cause.gap) == loop;
}

}  // namespace

bool withinOneStatement(const KernelFacts& kernel, const Hazard& race) {
  return statementOf(kernel, race.first) == statementOf(kernel, race.second);
}

bool followsFrom(const KernelFacts& kernel, const Hazard& race, const Hazard& divergence) {
  const bool keepsInStep = divergence.withinWarp && divergence.second.site != 0;
  return !keepsInStep && divergence.certainty() >= race.certainty() && !race.pending &&
         liesBetween(kernel, statementOf(kernel, divergence.first), race);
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
  std::vector<const Hazard*> races = hazardsOf(kernel, Hazard::Kind::Race);
  std::erase_if(races, [&](const Hazard* race) {
    return isExplainedByAlias(kernel, *race) || isExplainedByOverrun(kernel, *race) ||
           isExplainedByDivergence(kernel, *race);
  });
  std::ranges::stable_sort(races, {}, [&](const Hazard* race) {
    return std::tuple(race->certainty() == facts::Certainty::Guessed, kindOf(*race) == RaceCause::Kind::Warp,
                      statementOf(kernel, race->second), !race->update);
  });

  std::vector<RaceCause> causes;
  for (const Hazard* race : races) {
    auto known = llvm::find_if(causes, [&](const RaceCause& cause) {
      return (cause.kind == RaceCause::Kind::Copy || !race->pending) &&
             sharesCause(kernel, *cause.races.front(), *race);
    });
    // Last, because it takes a replay of the witness.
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
  const std::string earlier =
      isLibrarysOwn ? facts::lineName(origin, {}) + " within this call"
                    : facts::lineName(kernel.place(race.first.site), kernel.place(race.second.site)) +
                          relativeTime(kernel, race);
  std::string message =
      fmt::format("{}{}, which {} {} at {}, {}", describe(kernel, race, race.second), stageName(race),
                  threadName(race.launchInfo, race.first), verb(race.first), earlier, lack);
  if (kernel.site(race.first.site).collective && kernel.site(race.second.site).collective) {
    message = fmt::format("{} reuses '{}' while {} may still be in the collective at {}, {}",
                          threadName(race.launchInfo, race.second), arrayName(kernel, race.second),
                          threadName(race.launchInfo, race.first), earlier, lack);
  }
  Finding finding = findingFor(rule, kernel, race, race.second.site, std::move(message));
  if (isLibrarysOwn) setRoot(finding, finding.origin, facts::lineName(origin, {}));
  addAccesses(finding, kernel, race);
  for (const Hazard* other : llvm::drop_begin(cause.races)) {
    finding.races.emplace_back(kernel.place(other->first.site), kernel.place(other->second.site));
    for (const Event* event : {&other->first, &other->second})
      addSameCause(finding, kernel.place(event->site),
                   fmt::format("this access to '{}' races for the same reason", arrayName(kernel, *event)));
  }
  addLaunch(finding, race.launchInfo);
  if (race.first.block == race.second.block) finding.repairs = raceRepairs(kernel, cause);
  return finding;
}

std::string gapName(const Finding& finding, const KernelFacts& kernel, const RaceCause& cause) {
  return "before " + facts::lineName(kernel.program().statements[*cause.gap].where, finding.where);
}

}  // namespace smemlint::rules
