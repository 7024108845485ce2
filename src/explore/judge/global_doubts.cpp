#include <llvm/ADT/SetVector.h>

#include <bit>

#include "assumption_test.h"

namespace smemlint::explore {
namespace {

using namespace exec;
using Kind = facts::Hazard::Kind;

Taint addressesOf(const HazardEvidence& e) {
  return e.trial.run.coverage[e.seen.first].taint | e.trial.run.coverage[e.seen.second].taint;
}

bool isLoaded(const HazardEvidence& e, Pc pc) { return (e.trial.run.coverage[pc].taint & kData) != 0; }

/// True if a branch tests two elements of one global buffer for equality, as in `x[i] != x[i-1]`.
bool comparesNeighbours(const ExecutionPlan& plan, Pc branch) {
  const auto bufferBehind = [&](ir::Value value) {
    const ir::Instr* load = plan.definition(value);
    return load != nullptr && load->op == ir::Op::Load ? plan.roles[plan.pcOf(*load)].parameter
                                                       : std::nullopt;
  };
  llvm::SmallSetVector<ir::Value, 4> conditions;
  conditions.insert(plan.code[branch].args[0]);
  for (const ir::Instr& test : llvm::reverse(llvm::ArrayRef(plan.code).take_front(branch))) {
    if (!conditions.contains(test.result)) continue;
    if ((test.op == ir::Op::Eq || test.op == ir::Op::Ne) && bufferBehind(test.args[0]) &&
        bufferBehind(test.args[0]) == bufferBehind(test.args[1]))
      return true;
    if (test.type == ir::Type::Bool) conditions.insert_range(test.args);
  }
  return false;
}

bool updatesAtLoadedIndex(const HazardEvidence& e) {
  return e.seen.hazard.update && (addressesOf(e) & kData) == kThreadData &&
         llvm::none_of(e.plan.controllers(e.seen.second),
                       [&](Pc branch) { return comparesNeighbours(e.plan, branch); });
}

bool blocksRepeatEachOther(const HazardEvidence& e) {
  return e.is(Kind::GridRace) && (e.seen.taint & kBlockIndex) == 0 &&
         (e.seen.hazard.update || e.seen.first == e.seen.second);
}

/// True if a store's index is the thread's own modulo some sizes, while its guard multiplies those by one
/// more. As long as that one exceeds 1, some threads share an element, though a run may not have their
/// blocks.
bool dropsADimension(const HazardEvidence& e) {
  const auto wrapsAtSize = [&](const ir::Instr& instr) {
    return instr.op == ir::Op::Rem && !e.plan.values[instr.args[1]].constant;
  };
  const Taint ofIndex = addressesOf(e) & kInputs;
  Taint sizes = 0;
  for (const InputTable::Input& input : e.trial.inputs) sizes |= input.type != ir::Type::Ptr ? input.bit : 0;
  const auto isWiderGuard = [&](Pc branch) {
    const Taint guard = e.trial.run.coverage[branch].taint;
    return (guard & kBlockIndex) != 0 && (ofIndex & sizes & ~guard) == 0 &&
           (guard & e.trial.launch.gridTaint() & kInputs & ~ofIndex) != 0;
  };
  return e.trial.origin.host != nullptr && e.seen.first == e.seen.second && (addressesOf(e) & kData) == 0 &&
         llvm::any_of(e.plan.code, wrapsAtSize) &&
         llvm::any_of(e.plan.controllers(e.seen.first), isWiderGuard);
}

}  // namespace

bool needsLoadedIndicesToMeet(const HazardEvidence& e) {
  return isLoaded(e, e.seen.first) && isLoaded(e, e.seen.second) && !updatesAtLoadedIndex(e) &&
         e.seen.hazard.lack != facts::Hazard::MissingSync::Scope;
}

/// True if the race depends on assumed sizes, unless the same two threads race under all other tried sizes.
bool needsSizesToCoincide(const HazardEvidence& e) {
  const bool followsFromOne = std::has_single_bit(e.seen.taint & kInputs) && e.trial.origin.host != nullptr &&
                              !e.trial.origin.shapeAssumed;
  if ((addressesOf(e) & kInputs) == 0 || updatesAtLoadedIndex(e) || followsFromOne ||
      blocksRepeatEachOther(e) || dropsADimension(e))
    return false;
  return outcomesWithOther(Assumption::Values, e) != std::set{Outcome::Stays};
}

bool goesAwayWithOtherSizes(const HazardEvidence& e) {
  return (addressesOf(e) & kInputs) != 0 && !updatesAtLoadedIndex(e) && !dropsADimension(e) &&
         outcomesWithOther(Assumption::Values, e).contains(Outcome::Cured);
}

bool goesAwayInSmallerBlock(const HazardEvidence& e) {
  const bool inAnyBlock =
      (addressesOf(e) & kShape) == 0 && (e.is(Kind::GridRace) || e.seen.hazard.withinWarp);
  if (!e.trial.origin.shapeAssumed || inAnyBlock || updatesAtLoadedIndex(e)) return false;
  return outcomesWithOther(Assumption::BlockShape, e).contains(Outcome::Cured);
}

}  // namespace smemlint::explore
