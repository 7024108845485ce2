#include <bit>

#include "doubts.h"

/// When a race on global memory may come from the scenario rather than from the kernel.
namespace smemlint::judge {
namespace {

using namespace exec;
using Kind = facts::Hazard::Kind;

Taint addressesOf(const Evidence& e) {
  return e.trial.run.coverage[e.seen.first].taint | e.trial.run.coverage[e.seen.second].taint;
}

bool isLoaded(const Evidence& e, Pc pc) { return (e.trial.run.coverage[pc].taint & kData) != 0; }

bool updatesAtLoadedIndex(const Evidence& e) {
  return e.seen.hazard.update && (addressesOf(e) & kData) == kThreadData;
}

/// Whether another trial differs only in sizes, and had as much of a chance to show the race.
bool isComparable(const Evidence& e, const Trial& other) {
  const Scenario& scenario = e.trial.scenario;
  return &other != &e.trial && other.source.host == e.trial.source.host &&
         other.scenario.seed == scenario.seed && other.scenario.flags == scenario.flags &&
         other.scenario.launch == scenario.launch && other.scenario.blocks == scenario.blocks &&
         other.scenario.signals == scenario.signals &&
         (e.is(Kind::GlobalRace) || other.launch.blocks.size() != 1) &&
         other.run.coverage[e.seen.first].threads != 0 && other.run.coverage[e.seen.second].threads != 0;
}

bool hasSameWitness(const Evidence& e, const Trial& other) {
  const auto* found = other.seen.hazards.find({ir::mode(e.seen.hazard.kind), e.seen.first, e.seen.second});
  const auto threads = [](const facts::Hazard& race) {
    return std::tuple(race.first.thread, race.first.block, race.second.thread, race.second.block);
  };
  return found != other.seen.hazards.end() && threads(found->second.hazard) == threads(e.seen.hazard);
}

}  // namespace

bool needsLoadedIndicesToMeet(const Evidence& e) {
  return isLoaded(e, e.seen.first) && isLoaded(e, e.seen.second) && !updatesAtLoadedIndex(e) &&
         e.seen.hazard.lack != facts::Hazard::Lack::Scope;
}

/// Where several sizes are assumed, the same two threads must meet whatever they are.
bool needsSizesToCoincide(const Evidence& e) {
  const bool followsFromOne = std::has_single_bit(e.seen.taint & kInputs) && e.trial.source.host != nullptr &&
                              !e.trial.source.shapeAssumed;
  if ((addressesOf(e) & kInputs) == 0 || updatesAtLoadedIndex(e) || followsFromOne) return false;
  const auto others = llvm::make_filter_range(e.trials, [&](const Trial& other) {
    return isComparable(e, other) && other.scenario.values != e.trial.scenario.values;
  });
  return others.empty() ||
         !llvm::all_of(others, [&](const Trial& other) { return hasSameWitness(e, other); });
}

bool goesAwayWithOtherSizes(const Evidence& e) {
  return (addressesOf(e) & kInputs) != 0 && !updatesAtLoadedIndex(e) &&
         llvm::any_of(e.trials, [&](const Trial& other) {
           return isComparable(e, other) && !other.run.cutShort &&
                  other.scenario.values != e.trial.scenario.values && !shows(other, e.seen);
         });
}

bool goesAwayInSmallerBlock(const Evidence& e) {
  const bool inAnyBlock =
      (addressesOf(e) & kShape) == 0 && (e.is(Kind::GridRace) || e.seen.hazard.withinWarp);
  if (!e.trial.source.shapeAssumed || inAnyBlock || updatesAtLoadedIndex(e)) return false;
  return llvm::any_of(e.trials, [&](const Trial& other) {
    return isComparable(e, other) && other.launch.shape() != e.trial.launch.shape() &&
           other.scenario.values == e.trial.scenario.values && !shows(other, e.seen);
  });
}

}  // namespace smemlint::judge
