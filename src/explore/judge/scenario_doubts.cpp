#include <bit>

#include "assumption_test.h"

/// Whether a hazard is due to the values and the block that its scenario chose.
namespace smemlint::explore {
namespace {

using namespace exec;
using Kind = facts::Hazard::Kind;
using enum facts::Doubt;

bool overrunsRow(const HazardEvidence& e) {
  if (!e.is(Kind::Race) || (e.seen.addresses & kThreadData) == 0 || (e.seen.addresses & kInputs) == 0 ||
      e.plan.program.shared[e.seen.hazard.first.object].layout.extents.size() < 2)
    return false;
  return llvm::any_of(e.trials, [&](const ScenarioRun& trial) {
    return trial.scenario.data == Scenario::DataPattern::Tame &&
           (trial.run.coverage[e.seen.first].wentOutOfBounds ||
            trial.run.coverage[e.seen.second].wentOutOfBounds);
  });
}

bool smallerBlockFits(const HazardEvidence& e) {
  if (e.seen.hazard.isGlobal()) return goesAwayInSmallerBlock(e);
  return e.is(Kind::OutOfBounds) && (e.seen.addresses & kShape) != 0 &&
         e.seen.hazard.first.thread >= kWarpSize;
}

/// True if the hazard may be due to the assumed 2D block shape, as when another shape of that size avoids it.
bool dependsOnArrangement(const HazardEvidence& e) {
  const Dim3 shape = e.trial.launch.shape();
  const auto hasRows = [](const ScenarioRun& trial) { return trial.launch.shape().y > 1; };
  if (!e.restsOn(kShape) || llvm::none_of(e.trials, hasRows) || e.seen.hazard.isGlobal()) return false;
  std::map<Dim3, bool> shown;
  for (const ScenarioRun& other : e.trials) {
    if (other.origin.host == e.trial.origin.host &&
        (other.launch.shape().volume() == shape.volume() || other.launch.shape().y == 1))
      shown[other.launch.shape()] |= shows(other, e.seen);
  }
  return e.is(Kind::Uninitialized) || e.seen.hazard.isAboutMask() ||
         llvm::is_contained(llvm::make_second_range(shown), false);
}

bool followsOverflow(const HazardEvidence& e) {
  const auto explains = [&](const FailedPrecondition& failure) {
    return failure.bounds && (e.trial.launch.shapeTaint() != 0 || failure.where == e.seen.first ||
                              failure.where == e.seen.second);
  };
  return !isAboutSize(e.seen) && (e.seen.taint & kInputs) != 0 &&
         llvm::any_of(e.trial.run.violations, explains);
}

/// True if a launch's bytes follow from a number that the kernel is not told, such as the GPU's generation.
bool bytesRestOnHiddenInput(const HazardEvidence& e) {
  // The kernel knows of an input that has picked its block.
  if (!e.is(Kind::BeyondLaunch) || e.trial.origin.shapeChosen) return false;
  Taint hidden = e.trial.launch.dynamicBytes->taint & kInputs;
  for (const TaintedValue& argument : e.trial.launch.arguments) hidden &= ~argument.taint;
  if (std::has_single_bit(e.trial.launch.shapeTaint())) hidden &= ~e.trial.launch.shapeTaint();
  return llvm::any_of(e.trial.inputs, [&](const InputTable::Input& input) {
    return (input.bit & hidden) != 0 && sizeOf(input.type) > 1 && input.type != ir::Type::Ptr;
  });
}

bool needsUnrelatedValues(const HazardEvidence& e) {
  if (e.seen.hazard.isGlobal()) return needsSizesToCoincide(e);
  if (!e.isAllowed && bytesRestOnHiddenInput(e)) return true;
  if (e.isAllowed || !tiesInputs(e.seen)) return false;
  const auto movesAccess = [&](const InputTable::Input& input) {
    // Ignore inputs that set the block shape, since every index depends on them.
    return (input.bit & e.seen.addresses & kInputs & ~e.trial.launch.shapeTaint()) != 0 &&
           e.trial.scenario.values.contains(input.key);
  };
  return e.is(Kind::Uninitialized) || (e.is(Kind::Race) && llvm::any_of(e.trial.inputs, movesAccess));
}

bool goesAwayWithOtherValues(const HazardEvidence& e) {
  return llvm::any_of(std::array{Assumption::Values, Assumption::BlockShape},
                      [&](Assumption other) { return outcomesWithOther(other, e).contains(Outcome::Cured); });
}

bool countsOnAssumedBlock(const HazardEvidence& e) {
  if (e.seen.hazard.lacksThreads())
    return e.trial.launch.shapeTaint() != 0 && e.seen.hazard.second.thread >= e.trial.launch.shape().volume();
  return (e.is(Kind::Deadlock) || e.is(Kind::BarrierMisuse)) &&
         (e.trial.launch.shapeTaint() != 0 || (e.plan.usesCluster && e.trial.launch.clusterTaint() != 0));
}

bool mayBeForOneWarp(const ExecutionPlan& plan) {
  const auto uses = [&](ir::Op op) {
    return llvm::any_of(plan.code, [&](const ir::Instr& instr) { return instr.op == op; });
  };
  return uses(ir::Op::WarpSync) && !uses(ir::Op::Barrier);
}

/// An overrun goes away with sizes that are small enough. Any other hazard that no ordinary value cures
/// assumes nothing.
bool needsUnprovidedValues(const HazardEvidence& e) {
  const LaunchOrigin& origin = e.trial.origin;
  if (origin.only) return true;
  if (isAboutSize(e.seen)) return origin.shapeAssumed || !e.seen.guardedBySizeTest;
  return origin.shapeAssumed &&
         (mayBeForOneWarp(e.plan) || outcomesWithOther(Assumption::BlockShape, e).contains(Outcome::Cured));
}

}  // namespace

facts::Doubts doubtsAboutScenario(const HazardEvidence& e) {
  const bool isUnusual = e.restsOn(kAssumed) && !e.isAllowed && !e.seen.guardedBySizeTest;
  facts::Doubts doubts;
  doubts.addIf(e.trial.origin.only && e.trial.origin.shapeAssumed, OddBlock);
  doubts.addIf(countsOnAssumedBlock(e), UnstatedBlock);
  doubts.addIf(smallerBlockFits(e), SmallerBlockFits);
  doubts.addIf(dependsOnArrangement(e), GuessedArrangement);
  doubts.addIf(overrunsRow(e), RowOverrun);
  doubts.addIf(followsOverflow(e), FollowsOverflow);
  doubts.addIf(isUnusual && e.trial.scenario.ragged && isAboutSize(e.seen), RaggedSize);
  doubts.addIf(e.inputs != InputOrigin::Ordinary && !e.isAllowed, UnusualValues);
  doubts.addIf(e.seen.hazard.isGlobal() ? goesAwayWithOtherSizes(e) : isUnusual && goesAwayWithOtherValues(e),
               OtherValuesAreFine);
  doubts.addIf(needsUnrelatedValues(e), UnrelatedValues);
  doubts.addIf(e.restsOn(kAssumed) && !e.isAllowed && needsUnprovidedValues(e), AssumedValues);
  return doubts;
}

}  // namespace smemlint::explore
