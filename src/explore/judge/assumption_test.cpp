#include "assumption_test.h"

namespace smemlint::explore {
namespace {

using namespace exec;
using Input = InputTable::Input;
using Kind = facts::Hazard::Kind;

constexpr std::uint32_t kTwoLaps = 16;

/// Counts size hazards, which suggest that the kernel was not written for the trial's values.
std::size_t anomalies(const ScenarioRun& trial) {
  return llvm::count_if(llvm::make_second_range(trial.seen.hazards), isAboutSize);
}

/// Whether `other` exercises an instruction as much as `trial` does.
bool getsAsFar(const ExecutionPlan& plan, const ScenarioRun& other, const ScenarioRun& trial, Pc pc,
               bool countThreads) {
  if (pc == ir::kNoPc) return true;
  const std::uint64_t there = other.run.coverage[pc].threads;
  const std::uint64_t here = trial.run.coverage[pc].threads;
  const bool asMany =
      there >= here || there * trial.launch.shape().volume() >= here * other.launch.shape().volume();
  if (there == 0 || (countThreads && !asMany)) return false;
  for (Pc loop = plan.structure.loopAround(pc); countThreads && loop != ir::kNoPc;
       loop = plan.structure.loopAround(loop)) {
    // Require two laps of a pipeline's ring buffer, since its faults show only when a stage is reused.
    const std::uint32_t enough =
        std::max(plan.loop(loop).handshakes ? kTwoLaps : 0, iterationsToWrap(plan, loop));
    if (other.run.coverage[loop].iterations < std::min(trial.run.coverage[loop].iterations, enough))
      return false;
  }
  return true;
}

/// True if data may explain why only `trial` has the hazard: they made a branch around a barrier diverge, or
/// go a way that it never went in `other`.
bool hasLuckierData(const ExecutionPlan& plan, const ScenarioRun& other, const ScenarioRun& trial) {
  return llvm::any_of(plan.branches, [&](Pc branch) {
    const auto& here = trial.run.coverage[branch];
    const auto& there = other.run.coverage[branch].ways;
    const bool isLuckier = here.splitAt != 0 || here.ways[0] > there[0] || here.ways[1] > there[1];
    return (here.taint & kThreadData) != 0 && isLuckier && plan.decidesBarrier(branch);
  });
}

/// Whether the hazard's absence from `other` would mean anything, for shared memory.
bool isAsTelling(const HazardEvidence& e, const ScenarioRun& other) {
  const ScenarioRun& trial = e.trial;
  if (other.scenario.ragged || (other.unmet & e.seen.addresses & ~trial.unmet) != 0 ||
      anomalies(other) > anomalies(trial))
    return false;
  if (other.scenario.data == Scenario::DataPattern::Flat ||
      other.scenario.data == Scenario::DataPattern::Patchy || hasLuckierData(e.plan, other, trial))
    return false;
  if ((e.seen.taint & kThreadData) != 0 && other.scenario.data != Scenario::DataPattern::Tame) return false;
  // A clean run with another block shape counts only if it has several warps and `trial`'s shape is assumed.
  if (other.launch.shape() != trial.launch.shape() &&
      (trial.launch.shapeTaint() == 0 || other.launch.shape().volume() <= kWarpSize))
    return false;
  const bool countThreads = !trial.scenario.ragged && !isAboutSize(e.seen);
  return getsAsFar(e.plan, other, trial, e.seen.first, countThreads) &&
         getsAsFar(e.plan, other, trial, e.seen.second, countThreads);
}

/// Whether a run of a grid has the witness's data and schedule, and reaches both accesses.
bool isSameGridRun(const HazardEvidence& e, const ScenarioRun& other) {
  const Scenario& scenario = e.trial.scenario;
  return other.scenario.seed == scenario.seed && other.scenario.flags == scenario.flags &&
         other.scenario.launch == scenario.launch && other.scenario.blocks == scenario.blocks &&
         (e.is(Kind::GlobalRace) || other.launch.blocks.size() != 1) &&
         other.run.coverage[e.seen.first].threads != 0 && other.run.coverage[e.seen.second].threads != 0;
}

/// What tells one witness of a hazard from another. In global memory, only the threads do.
auto witnessOf(const ScenarioRun& trial, const facts::Hazard& hazard) {
  const auto actorOf = [&](const facts::Event& event) {
    const std::vector<Dim3>& blocks = trial.launch.blocks;
    // Treat the last blocks of different grids as the same block.
    const bool isEarly = event.block + 1 < blocks.size() || (event.block < 2 && !blocks.empty());
    return std::tuple(event.thread, isEarly ? std::optional(blocks[event.block]) : std::nullopt,
                      hazard.isGlobal() ? 0 : event.offset);
  };
  return std::tuple(actorOf(hazard.first), actorOf(hazard.second), hazard.extent, hazard.lanes,
                    hazard.fault.number);
}

bool hasSameWitness(const HazardEvidence& e, const ScenarioRun& other) {
  const auto* same = other.seen.hazards.find({ir::mode(e.seen.hazard.kind), e.seen.first, e.seen.second});
  return same != other.seen.hazards.end() &&
         witnessOf(other, same->second.hazard) == witnessOf(e.trial, e.seen.hazard);
}

std::optional<Outcome> outcomeIn(const ScenarioRun& other, const HazardEvidence& e) {
  const bool isGlobal = e.seen.hazard.isGlobal();
  if (&other == &e.trial || other.origin.host != e.trial.origin.host ||
      other.scenario.signals != e.trial.scenario.signals || (isGlobal && !isSameGridRun(e, other)))
    return std::nullopt;
  if (shows(other, e.seen)) return hasSameWitness(e, other) ? Outcome::Stays : Outcome::Moves;
  return !other.run.cutShort && (isGlobal || isAsTelling(e, other)) ? std::optional(Outcome::Cured)
                                                                    : std::nullopt;
}

/// Other ordinary values of an input: a larger one, and a much smaller one.
llvm::SmallVector<std::int64_t, 2> otherValuesOf(const Input& input) {
  constexpr std::int64_t kShrinkage = 8;
  if (input.type == ir::Type::Bool) return {1 - input.value};
  return {input.value > 0 ? 2 * input.value : 1,
          input.value > 1 ? std::max<std::int64_t>(input.value / kShrinkage, 1) : input.value + 2};
}

}  // namespace

bool shows(const ScenarioRun& trial, const Observation& seen) {
  const auto has = [&](Kind kind) {
    return trial.seen.hazards.contains({ir::mode(kind), seen.first, seen.second}) ||
           trial.seen.hazards.contains({ir::mode(kind), seen.second, seen.first});
  };
  return seen.hazard.isGlobal() ? has(Kind::GlobalRace) || has(Kind::GridRace) : has(seen.hazard.kind);
}

std::set<Outcome> outcomesWithOther(Assumption assumption, const HazardEvidence& evidence) {
  const ScenarioRun& trial = evidence.trial;
  std::set<Outcome> outcomes;
  for (const ScenarioRun& other : evidence.trials) {
    const bool hasOtherShape = other.origin.shapeAssumed && other.launch.shape() != trial.launch.shape();
    // Runs of a grid differ in their sizes only by chosen values.
    const bool hasOtherValues =
        evidence.seen.hazard.isGlobal() ? other.scenario.values != trial.scenario.values : !hasOtherShape;
    if (assumption == Assumption::Values ? !hasOtherValues : !hasOtherShape || hasOtherValues) continue;
    if (const std::optional<Outcome> outcome = outcomeIn(other, evidence)) outcomes.insert(*outcome);
  }
  return outcomes;
}

const std::vector<ScenarioRun>& InputTest::variationsOf(const ScenarioRun& trial, const Input& input) {
  const auto [entry, isNew] = variations_.try_emplace({&trial, input.key});
  for (const std::int64_t value : otherValuesOf(input)) {
    if (!isNew || work_ + trial.run.work > trials_.effort().search) break;
    Scenario scenario = trial.scenario;
    scenario.values[input.key] = value;
    if (std::optional<ScenarioRun> other = trials_.runAside(trial.origin, scenario)) {
      work_ += other->run.work * std::max<std::size_t>(other->launch.blocks.size(), 1);
      if (other->unmet == 0) entry->second.push_back(std::move(*other));
    }
  }
  return entry->second;
}

Need InputTest::needOf(const Input& input, const HazardEvidence& evidence) {
  const auto needAfter = [&](const ScenarioRun& other) {
    return hasSameWitness(evidence, other) ? Need::None
           : shows(other, evidence.seen)   ? Need::Place
                                           : Need::Reach;
  };
  const std::vector<ScenarioRun>& variations = variationsOf(evidence.trial, input);
  std::set<Need> needs;
  for (const ScenarioRun& other : variations) {
    if (outcomeIn(other, evidence) == Outcome::Cured) return Need::Cause;
    needs.insert(needAfter(other));
  }
  // A value that was solved for may be what reaches the code at all. A smaller size only leaves threads idle.
  if (!needs.empty())
    return evidence.trial.scenario.values.contains(input.key) ? *needs.rbegin() : *needs.begin();
  Need least = Need::Reach;
  for (const ScenarioRun& other : evidence.trials) {
    const auto there = std::ranges::find(other.inputs, input.key, &Input::key);
    if (other.origin.host == evidence.trial.origin.host && there != other.inputs.end() &&
        there->value != input.value)
      least = std::min(least, needAfter(other));
  }
  return least;
}

}  // namespace smemlint::explore
