#include "judge.h"

#include <fmt/format.h>

#include "hosts.h"

namespace smemlint::explore {
namespace {

using facts::Certainty;
using Kind = facts::Hazard::Kind;

constexpr std::size_t kMaxStatedValues = 3;

bool isSizing(Kind kind) {
  return kind == Kind::OutOfBounds || kind == Kind::BeyondLaunch || kind == Kind::Uninitialized;
}

/// Signs that the kernel was not written for the trial's values.
std::size_t anomalies(const Trial& trial) {
  return llvm::count_if(trial.run.observations,
                        [](const auto& entry) { return isSizing(entry.second.hazard.kind); });
}

bool shows(const Trial& trial, const Observation& seen) {
  const std::uint8_t kind = ir::mode(seen.hazard.kind);
  return trial.run.observations.contains({kind, seen.first, seen.second}) ||
         trial.run.observations.contains({kind, seen.second, seen.first});
}

/// Whether `other` exercises an instruction as much as `trial` does.
bool getsAsFar(const Plan& plan, const Trial& other, const Trial& trial, Pc pc, bool countThreads) {
  if (pc == ir::kNoPc) return true;
  const std::uint64_t there = other.run.coverage[pc].threads;
  const std::uint64_t here = trial.run.coverage[pc].threads;
  const bool asMany =
      there >= here || there * trial.launch.shape().volume() >= here * other.launch.shape().volume();
  if (there == 0 || (countThreads && !asMany)) return false;
  for (Pc loop = plan.structure.loopAround(pc); countThreads && loop != ir::kNoPc;
       loop = plan.structure.loopAround(loop)) {
    if (other.run.coverage[loop].iterations < std::min(trial.run.coverage[loop].iterations, 2U)) return false;
  }
  return true;
}

/// Whether data let `trial` skip or take a barrier where it never let `other`.
bool hasLuckierData(const Plan& plan, const Trial& other, const Trial& trial) {
  return llvm::any_of(plan.branches, [&](Pc branch) {
    const auto& here = trial.run.coverage[branch];
    const auto& there = other.run.coverage[branch].ways;
    return (here.taint & kThreadData) != 0 && (here.ways[0] > there[0] || here.ways[1] > there[1]) &&
           plan.decidesBarrier(branch);
  });
}

bool refutes(const Plan& plan, const Trial& other, const Trial& trial, const Observation& seen) {
  if (other.source.host != trial.source.host || other.scenario.ragged || other.run.cutShort ||
      (other.doubted & seen.addresses & ~trial.doubted) != 0)
    return false;
  if (shows(other, seen) || anomalies(other) > anomalies(trial)) return false;
  if (other.scenario.data == Scenario::Data::Flat || hasLuckierData(plan, other, trial)) return false;
  if ((seen.taint & kThreadData) != 0 && other.scenario.data != Scenario::Data::Tame) return false;
  const bool sameShape = other.launch.shape() == trial.launch.shape();
  // Host code that picks a shape from constants means each of them, and one warp hides races between warps.
  if (!sameShape && (trial.launch.shapeTaint() == 0 || other.launch.shape().volume() <= kWarpSize))
    return false;
  const bool countThreads = !trial.scenario.ragged && !isSizing(seen.hazard.kind);
  return getsAsFar(plan, other, trial, seen.first, countThreads) &&
         getsAsFar(plan, other, trial, seen.second, countThreads);
}

/// An index that data and assumed arguments drive out of a table must run over its own row first. A clash in
/// the next row then only shows that they break a precondition.
bool overrunsRow(const Plan& plan, const std::deque<Trial>& trials, const Observation& race) {
  if ((race.addresses & kThreadData) == 0 || (race.addresses & kInputs) == 0 ||
      plan.program.shared[race.hazard.first.object].layout.extents.size() < 2)
    return false;
  return llvm::any_of(trials, [&](const Trial& trial) {
    return trial.scenario.data == Scenario::Data::Tame &&
           (trial.run.coverage[race.first].strayed || trial.run.coverage[race.second].strayed);
  });
}

/// Whether the finding may be no more than a sign that the block's shape was guessed wrongly.
bool blamesAssumedShape(const std::deque<Trial>& trials, const Trial& trial, const Observation& seen,
                        Taint taint) {
  const Kind kind = seen.hazard.kind;
  const Dim3 shape = trial.launch.shape();
  // A smaller block would fit.
  if (kind == Kind::OutOfBounds && (seen.addresses & kShape) != 0 && seen.hazard.first.thread >= kWarpSize)
    return true;
  if ((taint & kShape) == 0 || shape.y == 1) return false;
  // Too many shapes have two dimensions for the right one to be among those tried.
  if (kind == Kind::Uninitialized) return true;
  // And any other arrangement of as many threads is as likely as this one.
  std::map<Dim3, bool> shown;
  for (const Trial& other : trials) {
    if (other.source.host == trial.source.host && other.launch.shape().volume() == shape.volume())
      shown[other.launch.shape()] |= shows(other, seen);
  }
  return llvm::is_contained(llvm::make_second_range(shown), false);
}

Certainty certaintyOf(const Plan& plan, const std::deque<Trial>& trials, const Trial& trial,
                      const Observation& seen) {
  const Kind kind = seen.hazard.kind;
  Taint taint = seen.taint;
  // A branch that skips a barrier or a store is as much a cause as one around the accesses.
  if (kind == Kind::Race || kind == Kind::Uninitialized) taint |= trial.run.steering & kAssumed;
  // Values that break a precondition may still run the same accesses that valid ones would.
  if ((taint & kGuess) != 0 || ((kind == Kind::Race ? seen.addresses : taint) & trial.doubted) != 0)
    return Certainty::Guessed;
  if (trial.scenario.data == Scenario::Data::Flat) taint |= kThreadData;
  if ((taint & kAssumed) == 0) return (taint & kThreadData) != 0 ? Certainty::Assumed : Certainty::Certain;

  if (kind == Kind::Race && overrunsRow(plan, trials, seen)) return Certainty::Guessed;
  if (blamesAssumedShape(trials, trial, seen, taint)) return Certainty::Guessed;
  const bool outOfBounds = llvm::any_of(trial.run.violations, [](const Miss& miss) { return miss.bounds; });
  if (outOfBounds && !isSizing(kind) && trial.launch.shapeTaint() != 0 && (seen.taint & kInputs) != 0)
    return Certainty::Guessed;
  const auto isRefuting = [&](const Trial& other) { return refutes(plan, other, trial, seen); };
  if (!seen.provided && (trial.scenario.ragged && isSizing(kind))) return Certainty::Guessed;
  return seen.provided || llvm::none_of(trials, isRefuting) ? Certainty::Assumed : Certainty::Guessed;
}

facts::Setting describe(const Trial& trial, const Observation& seen) {
  const Taint taint = seen.taint;
  facts::Setting setting = settingOf(trial.source, trial.launch);
  if ((taint & kBlockIndex) != 0) setting.blockIndex = trial.run.blockIndex;
  // Variables go before calls; then those that the search has chosen, and those in the addresses, go first.
  std::vector<Inputs::Input> inputs = trial.inputs;
  std::ranges::stable_sort(inputs, {}, [&](const Inputs::Input& input) {
    return std::tuple(input.name.ends_with(')'), !trial.scenario.values.contains(input.key),
                      (input.bit & seen.addresses) == 0);
  });
  for (const Inputs::Input& input : inputs) {
    const bool telling = !input.name.empty() && !isFloat(input.type) && input.type != ir::Type::Ptr;
    if ((input.bit & taint & kInputs) != 0 && telling && setting.values.size() < kMaxStatedValues)
      setting.values.push_back(fmt::format("{} = {}", input.name, input.value));
  }
  return setting;
}

}  // namespace

facts::Setting settingOf(const Source& source, const Launch& launch) {
  facts::Setting setting{.block = launch.shape(), .blockAssumed = launch.shapeTaint() != 0};
  if (launch.dynamicBytes) setting.dynamicBytes = launch.dynamicBytes->bits;
  if (source.host == nullptr) return setting;
  const ir::Instr& instr = goalOf(*source.host);
  const auto& sites = source.host->program.sites;
  setting.launch = sites[instr.site].where;
  setting.size = sites[instr.index].where;
  setting.sizeText = sites[instr.index].text;
  return setting;
}

std::vector<Judgement> judge(const Plan& plan, const std::deque<Trial>& trials) {
  llvm::MapVector<std::pair<Run::Key, const ir::Instr*>, Judgement> best;
  for (const Trial& trial : trials) {
    for (const auto& [key, seen] : trial.run.observations) {
      // Sizes that the search had no steps left to put right say nothing about the kernel.
      if (trial.doubted == kAssumed && isSizing(seen.hazard.kind) && (seen.taint & kAssumed) != 0) continue;
      // Each launch that is too small is a mistake of its own.
      const bool perLaunch = seen.hazard.kind == Kind::BeyondLaunch && trial.source.host != nullptr;
      const auto [entry, added] = best.try_emplace({key, perLaunch ? &goalOf(*trial.source.host) : nullptr});
      const facts::Hazard& known = entry->second.hazard;
      const Certainty certainty = certaintyOf(plan, trials, trial, seen);
      const bool wider = certainty != Certainty::Guessed && known.withinWarp && !seen.hazard.withinWarp;
      if (!added && certainty <= known.certainty && !wider) continue;
      entry->second = {seen.hazard, &trial};
      entry->second.hazard.certainty = certainty;
      entry->second.hazard.setting = describe(trial, seen);
    }
  }
  return {llvm::make_second_range(best).begin(), llvm::make_second_range(best).end()};
}

}  // namespace smemlint::explore
