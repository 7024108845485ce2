#include "machine.h"

/// What a run's observations rest on, which is known only once it is over.
namespace smemlint::explore {

using Kind = facts::Hazard::Kind;

void Machine::finish() {
  // Once barriers pair up wrongly, later races and divergence are consequences. Branches that each hold as
  // many barriers as the other leave the pairing intact.
  if (soundObservations_ && barriersUnbalanced_) {
    while (run_.observations.size() > *soundObservations_) run_.observations.pop_back();
  }
  if (views_) views_->finish();
  run_.observations.remove_if([&](auto& entry) { return !qualify(entry.second); });
}

/// Returns whether the observation stands.
bool Machine::qualify(Observation& observation) {
  facts::Hazard& hazard = observation.hazard;
  hazard.first.site = plan_.code[observation.first].site;
  Taint addresses = run_.coverage[observation.first].taint;
  Taint control = controlTaint(observation.first);
  if (observation.second != ir::kNoPc) {
    hazard.second.site = plan_.code[observation.second].site;
    addresses |= run_.coverage[observation.second].taint;
    control |= controlTaint(observation.second);
  }
  observation.addresses = addresses | launch_->shapeTaint();
  observation.taint |= addresses | control | launch_->shapeTaint();
  if (run_.brokenData && (observation.taint & kThreadData) != 0) observation.taint |= kGuess;

  switch (hazard.kind) {
    case Kind::Race: return qualifyRace(observation);
    case Kind::Uninitialized: return qualifyUninitialized(observation);
    case Kind::BeyondLaunch: hazard.extent = dynamicExtent_; return true;
    case Kind::Misaligned: return (addresses & kThreadData) == 0;
    default: return true;
  }
}

bool Machine::qualifyRace(Observation& race) {
  facts::Hazard& hazard = race.hazard;
  const auto byData = [](Taint taint) { return (taint & kThreadData) != 0; };
  const bool firstLoaded = byData(run_.coverage[race.first].taint);
  const bool secondLoaded = byData(run_.coverage[race.second].taint);
  const bool bothWrite = hazard.first.action != Action::Read && hazard.second.action != Action::Read;
  hazard.byData = byData(race.taint);
  // Other data breaks what the program may rightly assume of an index.
  if ((firstLoaded || secondLoaded) && scenario_.data != Scenario::Data::Tame) return false;
  // Two loaded indices may be known to differ, as in a permutation. An update by both is taken as a
  // histogram.
  if (firstLoaded && secondLoaded && !hazard.update) {
    race.taint |= kGuess;
    return !bothWrite;
  }
  if (bothWrite && guardedByOwnData(race.first) && guardedByOwnData(race.second)) race.taint |= kGuess;
  return true;
}

/// Whether data decided which threads got to an instruction.
bool Machine::guardedByOwnData(Pc pc) const {
  return llvm::any_of(plan_.controllers(pc), [&](Pc branch) {
    return (run_.coverage[branch].taint & kThreadData) != 0 && run_.coverage[branch].splitAt != 0;
  });
}

bool Machine::qualifyUninitialized(Observation& read) {
  const std::uint32_t object = read.hazard.first.object;
  if (maybeInitialized_.contains(object)) return false;
  for (Pc pc = 0; pc < plan_.code.size(); ++pc) {
    const ir::Instr& instr = plan_.code[pc];
    if (!writes(instr) || !llvm::is_contained(plan_.objects[pc], object)) continue;
    const bool updates = instr.op == ir::Op::Atomic && instr.as<ir::AtomicKind>() > ir::AtomicKind::Exchange;
    if (updates) continue;
    // A store that data steers may reach the bytes in another run.
    if (((run_.coverage[pc].taint | controlTaint(pc) | read.taint) & (kData | kGuess)) != 0) return false;
    read.provided |= llvm::any_of(plan_.controllers(pc), [&](Pc branch) {
      const Coverage& test = run_.coverage[branch];
      return test.splitAt != 0 && (test.taint & kInputs) != 0 && (test.taint & kBlockIndex) != 0 &&
             plan_.structure.reach(branch) == branch;
    });
  }
  return true;
}

}  // namespace smemlint::explore
