#include "races.h"

namespace smemlint::rules {
namespace {

constexpr std::size_t kMaxOtherRaces = 8;

std::uint32_t statementOf(const KernelFacts& kernel, const Event& event) {
  return kernel.site(event.site).statement;
}

bool involvesCopy(const Hazard& race) {
  return llvm::any_of(std::array{race.first.action, race.second.action}, [](Event::Action action) {
    return action == Event::Action::Copy || action == Event::Action::AsyncRead;
  });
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

/// Whether a barrier that cures `leader` would also cure `race`.
bool sharesCause(const KernelFacts& kernel, const Hazard& leader, const Hazard& race) {
  const auto place = [&](const Event& event) { return kernel.site(event.site).where; };
  if (std::minmax({place(leader.first), place(leader.second)}) ==
      std::minmax({place(race.first), place(race.second)}))
    return true;
  const std::uint32_t first = statementOf(kernel, race.first);
  const std::uint32_t second = statementOf(kernel, race.second);
  const std::vector<std::uint32_t> chain = descent(kernel, leader);
  if (chain.empty())
    return first == statementOf(kernel, leader.first) && second == statementOf(kernel, leader.second);
  const std::uint32_t point = chain.front();
  if (first < second) return first < point && point <= second;

  // Across a back edge, the barrier must lie in the loop, and not between the two in the text.
  const ir::Program& program = kernel.program();
  std::uint32_t loop = program.commonStatement(first, second);
  while (loop != 0 && !program.statements[loop].loop) loop = program.statements[loop].parent;
  return first != second && loop < point && point <= second;
}

}  // namespace

bool withinOneStatement(const KernelFacts& kernel, const Hazard& race) {
  return statementOf(kernel, race.first) == statementOf(kernel, race.second);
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
  std::erase_if(races, [&](const Hazard* race) { return isExplainedByAlias(kernel, *race); });
  std::ranges::stable_sort(races, {}, [&](const Hazard* race) {
    return std::tuple(race->certainty() == facts::Certainty::Guessed, kindOf(*race) == RaceCause::Kind::Warp,
                      statementOf(kernel, race->second), !race->update);
  });

  std::vector<RaceCause> causes;
  for (const Hazard* race : races) {
    const auto known = llvm::find_if(causes, [&](const RaceCause& cause) {
      return (cause.kind == RaceCause::Kind::Copy || !race->pending) &&
             sharesCause(kernel, *cause.races.front(), *race);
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
  const ir::Site& earlier = kernel.site(race.first.site);
  const ir::Site& later = kernel.site(race.second.site);
  const std::string line = facts::lineName(earlier.where, later.where);
  std::string message = fmt::format("{}, which {} {} at {}, {}", describe(kernel, race, race.second),
                                    threadName(race.setting, race.first), verb(race.first), line, lack);
  if (later.collective && earlier.collective) {
    message = fmt::format("{} reuses '{}' while {} may still be in the collective at {}, {}",
                          threadName(race.setting, race.second), arrayName(kernel, race.second),
                          threadName(race.setting, race.first), line, lack);
  }
  Finding finding = findingFor(rule, kernel, race, later.where, std::move(message));
  finding.flow = {{earlier.where, describe(kernel, race, race.first)},
                  {later.where, describe(kernel, race, race.second)}};
  finding.related = {finding.flow.front()};
  addCalls(finding, kernel, race.first.site);
  addCalls(finding, kernel, race.second.site);

  std::size_t others = 0;
  for (const Hazard* other : llvm::drop_begin(cause.races)) {
    for (const Event* event : {&other->first, &other->second}) {
      const Location& where = kernel.site(event->site).where;
      const auto sameLine = [&](const Location& place) {
        return place.line == where.line && place.file == where.file;
      };
      if (sameLine(later.where) ||
          llvm::any_of(finding.related, [&](const Remark& remark) { return sameLine(remark.where); }))
        continue;
      if (++others <= kMaxOtherRaces)
        addRelated(finding, where,
                   fmt::format("this access to '{}' races for the same reason", arrayName(kernel, *event)));
    }
  }
  addLaunch(finding, race.setting);
  if (race.first.block == race.second.block) finding.repairs = raceRepairs(kernel, cause);
  return finding;
}

std::string gapName(const Finding& finding, const KernelFacts& kernel, const RaceCause& cause) {
  return "before " + facts::lineName(kernel.program().statements[*cause.gap].where, finding.where);
}

}  // namespace smemlint::rules
