#include "common.h"

namespace smemlint::rules {
namespace {

using MissingSync = Hazard::MissingSync;

bool hasTwoNames(const Hazard& race) {
  return race.first.memory == Event::Memory::Parameter && race.first.object != race.second.object;
}

std::string_view lackOf(const Hazard& race) {
  switch (race.lack) {
    case MissingSync::Scope: return "and one of the atomics is for its own block only";
    case MissingSync::Release: return "and the signal between them has no fence before it that reaches both";
    case MissingSync::Acquire: return "and the signal between them has no fence after it that reaches both";
    case MissingSync::Order: break;
  }
  return race.kind == Kind::GridRace ? "and nothing orders the two blocks" : "with no barrier between";
}

std::string advise(const KernelFacts& kernel, const Hazard& race) {
  const std::string& array = arrayName(kernel, race.second);
  switch (race.lack) {
    case MissingSync::Scope:
      return "use atomics of device scope, without _block, wherever other blocks touch the element";
    case MissingSync::Release:
      return "call __threadfence() between the earlier access and the atomic or flag that announces it; if "
             "another thread sets that, let it wait at __syncthreads() first";
    case MissingSync::Acquire:
      return "call __threadfence() after the atomic or flag that lets this thread go on";
    case MissingSync::Order: break;
  }
  const auto either = [&](Action action) {
    return race.first.action == action || race.second.action == action;
  };
  if (hasTwoNames(race))
    return fmt::format("pass a second buffer: this launch gives '{}' and '{}' the same memory",
                       arrayName(kernel, race.first), array);
  if (race.update)
    return fmt::format(
        "if threads are meant to share elements of '{}', update them with an atomic operation such as "
        "atomicAdd; otherwise correct the index",
        array);
  if (!either(Action::Read) && !either(Action::Atomic) &&
      (race.kind == Kind::GridRace || race.first.site == race.second.site))
    return fmt::format("let only one thread of the grid write each element of '{}'", array);
  if (race.kind == Kind::GlobalRace && kernel.statementOf(race.first) != kernel.statementOf(race.second))
    return race.withinWarp
               ? "add __syncwarp() between the two accesses, or __syncthreads() if other warps use these "
                 "elements too"
               : "add __syncthreads() between the two accesses, at a point that the whole block reaches";
  if (either(Action::Atomic))
    return either(Action::Read)
               ? "read the total in a second launch, or with an atomic load if any value so far will do"
               : "set the element before the launch, as with cudaMemset, or in a launch of its own";
  if ((race.first.site < race.second.site) == (race.first.action == Action::Read))
    return fmt::format(
        "write the results to a second buffer, or only after a grid barrier, since other threads still read "
        "'{}'",
        array);
  return "move the later access into a second launch, or put a grid barrier between; __syncthreads() orders "
         "only the threads of one block";
}

Finding describeRace(const KernelFacts& kernel, const Hazard& race) {
  const Location& earlier = kernel.place(race.first);
  const Location& later = kernel.place(race.second);
  Finding finding = findingFor(
      kGlobalRace, kernel, race, race.second.site,
      fmt::format("{}, which {} {}{} at {}, {}", describe(kernel, race, race.second), firstThread(race),
                  verb(race.first), hasTwoNames(race) ? " as " + elementName(kernel, race.first) : "",
                  lineName(earlier, later), lackOf(race)));
  finding.help = advise(kernel, race);
  addAccesses(finding, kernel, race);
  addLaunch(finding, race.launchInfo);
  return finding;
}

/// Reports one finding per buffer, preferring races between blocks, which no barrier fixes.
void check(const KernelFacts& kernel, Findings& findings) {
  Hazards races = hazardsOf(kernel, Kind::GridRace);
  llvm::append_range(races, hazardsOf(kernel, Kind::GlobalRace));
  std::ranges::stable_sort(races, {}, [](const Hazard* race) {
    return std::tuple(race->isGuessed(), race->kind != Kind::GridRace, race->lack == MissingSync::Acquire,
                      race->lack != MissingSync::Release, !race->update);
  });
  std::map<std::string, std::size_t> byArray;
  for (const Hazard* race : races) {
    const auto [entry, isNew] = byArray.try_emplace(
        std::min(arrayName(kernel, race->first), arrayName(kernel, race->second)), findings.size());
    if (isNew) findings.push_back(describeRace(kernel, *race));
    Finding& finding = findings[entry->second];
    if (race->isGuessed() && finding.severity != Severity::Note) continue;
    for (const Event* event : {&race->first, &race->second})
      addSameCause(finding, kernel.place(*event),
                   fmt::format("this access to '{}' races too", arrayName(kernel, *event)));
  }
}

}  // namespace

const Rule kGlobalRace{
    .id = "global-race",
    .summary = "two threads of a launch touch the same global byte, and nothing orders them",
    .severity = Severity::Error,
    .group = RuleGroup::OnRequest,
    .check = check,
};

}  // namespace smemlint::rules
