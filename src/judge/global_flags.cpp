#include "confirmation.h"

namespace smemlint::judge {
namespace {

using Kind = facts::Hazard::Kind;

/// The most threads that came to a site at once.
std::uint32_t threadsAt(const exec::Plan& plan, const exec::Run& run, ir::SiteId site) {
  std::uint32_t threads = 0;
  for (ir::Pc pc = 0; pc < plan.code.size(); ++pc) {
    if (plan.code[pc].site == site && !plan.objects[pc].empty())
      threads = std::max(threads, run.coverage[pc].threads);
  }
  return threads;
}

/// Whether a run that follows the flags makes both accesses, and finds them in order.
bool isOrdered(const facts::Hazard& race, const exec::Plan& plan, const detect::WatchedRun& withFlags) {
  const auto sitesOf = [](const facts::Hazard& hazard) {
    return std::minmax({hazard.first.site, hazard.second.site});
  };
  return withFlags.run.finished && threadsAt(plan, withFlags.run, race.first.site) != 0 &&
         threadsAt(plan, withFlags.run, race.second.site) != 0 &&
         llvm::none_of(llvm::make_second_range(withFlags.seen.hazards), [&](const Observation& other) {
           return other.hazard.kind == Kind::Race && sitesOf(other.hazard) == sitesOf(race);
         });
}

}  // namespace

void dropRacesOrderedByFlags(const scenarios::Subject& subject, scenarios::Trials& trials,
                             std::vector<Judgement>& judgements, ir::Ledger& ledger) {
  const auto isRace = [](const Judgement& judgement) { return judgement.hazard.kind == Kind::Race; };
  if (llvm::none_of(judgements, isRace)) return;
  const ir::Program& program = subject.kernel.program;
  std::optional<ir::GlobalSlice> slice = sliceWithGlobalFlags(program, subject.slicer);
  if (!slice) return;
  const exec::Plan plan(program, subject.slicer.pointsTo(), std::move(*slice));
  std::map<const Trial*, detect::WatchedRun> runs;
  std::erase_if(judgements, [&](const Judgement& race) {
    if (!isRace(race)) return false;
    const auto [run, isNew] = runs.try_emplace(race.trial);
    if (isNew) run->second = trials.watchAgain(*race.trial, plan);
    if (!isOrdered(race.hazard, plan, run->second)) return false;
    ledger.add(ir::LedgerKind::Premise, program.sites[race.hazard.second.site].where,
               "a flag in global memory orders this access, and is taken to start at 0");
    return true;
  });
}

}  // namespace smemlint::judge
