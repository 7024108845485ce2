#include "evidence.h"
#include "smemlint/ir/dependence.h"

namespace smemlint::explore {
namespace {

using Kind = facts::Hazard::Kind;

std::uint32_t threadsAt(const ExecutionPlan& plan, const exec::Run& run, ir::SiteId site) {
  std::uint32_t threads = 0;
  for (Pc pc = 0; pc < plan.code.size(); ++pc) {
    if (plan.code[pc].site == site && !plan.objects[pc].empty())
      threads = std::max(threads, run.coverage[pc].threads);
  }
  return threads;
}

bool isOrdered(const facts::Hazard& race, const ExecutionPlan& plan, const detect::ObservedRun& withFlags) {
  const auto sitesOf = [](const facts::Hazard& hazard) {
    return std::minmax({hazard.first.site, hazard.second.site});
  };
  return withFlags.run.finished && threadsAt(plan, withFlags.run, race.first.site) != 0 &&
         threadsAt(plan, withFlags.run, race.second.site) != 0 &&
         llvm::none_of(llvm::make_second_range(withFlags.seen.hazards), [&](const Observation& other) {
           return other.hazard.kind == Kind::Race && sitesOf(other.hazard) == sitesOf(race);
         });
}

/// True if every global flag that the kernel waits on is indexed by block, so other blocks hardly set it.
bool hasFlagsByBlock(const ExecutionPlan& plan, const ir::PointsTo& pointsTo) {
  std::set<ir::SiteId> waits;
  for (const auto [instr, role] : llvm::zip(plan.code, plan.roles)) {
    if (role.awaits) waits.insert(instr.site);
  }
  const ir::ValueDependence dependence(plan.program, pointsTo, /*wholeWarpRows=*/false);
  return llvm::all_of(plan.program.code, [&](const ir::Instr& instr) {
    return !isAccess(instr.op) || !waits.contains(instr.site) ||
           (dependence.of(instr.args[0]) & ir::ValueDependence::kBlock) != 0;
  });
}

}  // namespace

void dropRacesOrderedByFlags(const KernelContext& context, ScenarioRunner& trials,
                             std::vector<WitnessedHazard>& judgements, ir::Ledger& ledger) {
  const auto isRace = [](const WitnessedHazard& judgement) { return judgement.hazard.kind == Kind::Race; };
  if (llvm::none_of(judgements, isRace)) return;
  const ir::Program& program = context.kernel.program;
  std::optional<ir::GlobalSlice> slice = sliceWithGlobalFlags(program, context.slicer);
  if (!slice) return;
  const ExecutionPlan plan(program, context.slicer.pointsTo(), std::move(*slice));
  const bool flagsByBlock = hasFlagsByBlock(plan, context.slicer.pointsTo());
  std::map<const ScenarioRun*, std::vector<detect::ObservedRun>> runs;
  std::erase_if(judgements, [&](const WitnessedHazard& race) {
    const Launch& launch = race.trial->launch;
    if (!isRace(race) || (!flagsByBlock && launch.gridTaint() == 0 && launch.gridShape().volume() > 1))
      return false;
    // Try three schedules: a lock or a stale flag may order the accesses in only one.
    const auto [schedules, isNew] = runs.try_emplace(race.trial);
    using enum Scenario::FlagSchedule;
    for (const auto signals : {Prompt, LowestWarpFirst, HighestWarpFirst}) {
      if (isNew) schedules->second.push_back(trials.watchAgain(*race.trial, plan, signals));
    }
    if (!llvm::all_of(schedules->second,
                      [&](const detect::ObservedRun& run) { return isOrdered(race.hazard, plan, run); }))
      return false;
    ledger.add(ir::LedgerKind::Premise, program.sites[race.hazard.second.site].where,
               "a flag in global memory orders this access, and is taken to start at 0");
    return true;
  });
}

}  // namespace smemlint::explore
