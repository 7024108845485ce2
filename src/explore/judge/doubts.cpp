#include "doubts.h"

#include <llvm/ADT/SetVector.h>

#include <bit>

#include "assumption_test.h"

namespace smemlint::explore {
namespace {

using namespace exec;
using Kind = facts::Hazard::Kind;
using enum facts::Certainty;

bool restsOnUnknownCode(const HazardEvidence& e) { return e.restsOn(kGuess); }

/// True if unknown constant memory causes the hazard. Sample values do not resemble real masks or tables.
bool restsOnUnsetConstant(const HazardEvidence& e) {
  const auto isChosen = [&](Pc pc) {
    return llvm::any_of(e.plan.controllers(pc), [&](Pc branch) {
      const InstrCoverage& test = e.trial.run.coverage[branch];
      return (test.taint & kUnsetConstant) != 0 && e.plan.structure.reach(branch) == branch;
    });
  };
  // Do not doubt a race on an index hashed from data: any hash constants allow a collision.
  if (e.is(Kind::Race) && (e.seen.addresses & kThreadData) != 0 && e.seen.first != e.seen.second &&
      !e.seen.hazard.update)
    return false;
  if (((isAboutSize(e.seen) ? e.taint : e.seen.addresses) & kUnsetConstant) != 0) return true;
  return e.is(Kind::Race) && (e.seen.first == e.seen.second || e.seen.hazard.update) &&
         isChosen(e.seen.second);
}

bool needsOddBlock(const HazardEvidence& e) { return e.trial.origin.only && e.trial.origin.shapeAssumed; }

bool isInCallersMemory(const HazardEvidence& e) {
  return e.is(Kind::Race) && e.plan.program.shared[e.seen.hazard.first.object].ofCaller;
}

bool dataBrokeAssertion(const HazardEvidence& e) {
  return e.trial.run.dataBrokeAssertion && (e.seen.taint & kThreadData) != 0;
}

/// True if a branch tests two elements of one shared array for equality, as in `x[i] != x[i+1]`.
bool comparesNeighbours(const ExecutionPlan& plan, Pc branch) {
  const auto arrayBehind = [&](ir::Value value) {
    const ir::Instr* load = plan.definition(value);
    return load != nullptr && load->op == ir::Op::Load ? llvm::ArrayRef(plan.objects[plan.pcOf(*load)])
                                                       : llvm::ArrayRef<std::uint32_t>();
  };
  return llvm::any_of(plan.code, [&](const ir::Instr& test) {
    return test.result == plan.code[branch].args[0] && (test.op == ir::Op::Eq || test.op == ir::Op::Ne) &&
           !arrayBehind(test.args[0]).empty() && arrayBehind(test.args[0]) == arrayBehind(test.args[1]);
  });
}

/// True if both racing indices are loaded from data, which may keep them apart. False for a histogram update
/// `bins[x[i]]++`, unless a test such as `x[i] != x[i+1]` guards it.
bool bothIndicesLoaded(const HazardEvidence& e) {
  if (e.seen.hazard.isGlobal()) return needsLoadedIndicesToMeet(e);
  const auto isLoaded = [&](Pc pc) { return (e.trial.run.coverage[pc].taint & kThreadData) != 0; };
  const auto endsRun = [&](Pc branch) { return comparesNeighbours(e.plan, branch); };
  return e.is(Kind::Race) && isLoaded(e.seen.first) && isLoaded(e.seen.second) &&
         (!e.seen.hazard.update || llvm::any_of(e.plan.controllers(e.seen.second), endsRun));
}

bool isAnyAtomic(const facts::Hazard& race) {
  return race.first.action == ir::Action::Atomic || race.second.action == ir::Action::Atomic;
}

bool dataChoosesWriters(const HazardEvidence& e) {
  // A thread that races with its own asynchronous operation does so even as the only writer.
  const facts::Hazard& race = e.seen.hazard;
  if (race.first.thread == race.second.thread && race.first.block == race.second.block) return false;
  const auto isChosen = [&](Pc pc, const facts::Event& access) {
    return access.action != ir::Action::Read && llvm::any_of(e.plan.controllers(pc), [&](Pc branch) {
             const InstrCoverage& test = e.trial.run.coverage[branch];
             return (test.taint & kThreadData) != 0 &&
                    (test.splitAt != 0 || e.trial.scenario.data == Scenario::DataPattern::Flat);
           });
  };
  return (e.is(Kind::Race) ||
          (e.seen.hazard.isGlobal() && !isAnyAtomic(e.seen.hazard) && (e.seen.addresses & kTiming) == 0)) &&
         isChosen(e.seen.first, e.seen.hazard.first) && isChosen(e.seen.second, e.seen.hazard.second);
}

bool namesInTwoFunctions(const HazardEvidence& e) {
  if (!e.is(Kind::CrossRead)) return false;
  const DynamicBufferViews& views = e.trial.run.views;
  const auto declarationAt = [&](Pc pc) -> const ir::View& {
    return e.plan.program.views[views[views[views.at(pc)].root].view];
  };
  const ir::View& written = declarationAt(e.seen.first);
  const ir::View& read = declarationAt(e.seen.second);
  return !written.fileScope && !read.fileScope && written.frame != read.frame;
}

bool breaksPrecondition(const HazardEvidence& e) {
  return ((e.is(Kind::Race) ? e.seen.addresses : e.taint) & e.trial.unmet) != 0;
}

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

bool needsRaggedSize(const HazardEvidence& e) {
  return e.restsOn(kAssumed) && !e.isAllowed && !e.seen.guardedBySizeTest && e.trial.scenario.ragged &&
         isAboutSize(e.seen);
}

bool goesAwayWithOtherValues(const HazardEvidence& e) {
  if (e.seen.hazard.isGlobal()) return goesAwayWithOtherSizes(e);
  const auto isCuredBy = [&](Assumption other) {
    return outcomesWithOther(other, e).contains(Outcome::Cured);
  };
  return e.restsOn(kAssumed) && !e.isAllowed && !e.seen.guardedBySizeTest &&
         (isCuredBy(Assumption::Values) || isCuredBy(Assumption::BlockShape));
}

bool countsOnAssumedBlock(const HazardEvidence& e) {
  if (e.seen.hazard.lacksThreads())
    return e.trial.launch.shapeTaint() != 0 && e.seen.hazard.second.thread >= e.trial.launch.shape().volume();
  return (e.is(Kind::Deadlock) || e.is(Kind::BarrierMisuse)) &&
         (e.trial.launch.shapeTaint() != 0 || (e.plan.usesCluster && e.trial.launch.clusterTaint() != 0));
}

bool hasGuessedValues(const HazardEvidence& e) {
  return e.kernel.templateArguments == ir::Kernel::TemplateArguments::GuessedValues;
}

bool hasProversInputs(const HazardEvidence& e) { return e.inputs != InputOrigin::Ordinary && !e.isAllowed; }

bool exitCountsAsArrival(const HazardEvidence& e) { return e.is(Kind::EarlyExit) && e.target.number >= 70; }

bool restsOnAssumedValues(const HazardEvidence& e) { return e.restsOn(kAssumed); }

bool needsVariedData(const HazardEvidence& e) { return e.restsOn(kThreadData); }

bool hasGuessedTypes(const HazardEvidence& e) {
  return e.kernel.templateArguments == ir::Kernel::TemplateArguments::GuessedTypes;
}

bool wholeWarpsMeet(const HazardEvidence& e) {
  return e.is(Kind::Divergence) && e.seen.hazard.withinWarp && e.seen.second != ir::kNoPc;
}

bool runsOffTheEnd(const HazardEvidence& e) {
  return e.is(Kind::Divergence) && e.seen.second == ir::kNoPc &&
         e.plan.code[e.seen.first].op == ir::Op::Barrier;
}

bool isCopiedOperand(const HazardEvidence& e) {
  return e.is(Kind::Unfenced) && e.seen.hazard.first.action == ir::Action::Copy;
}

bool hasGivenMask(const HazardEvidence& e) {
  const auto isOpenNumber = [&](const InputTable::Input& input) {
    return (input.bit & e.seen.addresses & kInputs & ~e.trial.launch.shapeTaint()) != 0 &&
           input.type != ir::Type::Bool;
  };
  if (!e.seen.hazard.isAboutMask() || e.seen.hazard.lacksThreads() ||
      ((e.seen.addresses & kData) == 0 && llvm::none_of(e.trial.inputs, isOpenNumber)))
    return false;
  bool given = false;
  llvm::SmallSetVector<ir::Value, 8> sources;
  sources.insert(e.plan.code[e.seen.first].args[0]);
  for (std::size_t next = 0; next < sources.size(); ++next) {
    for (const ir::Instr& instr : e.plan.code) {
      if (instr.result != sources[next]) continue;
      if (isExchange(instr.op)) return false;
      given |= instr.op == ir::Op::Param ||
               (instr.op == ir::Op::Load && instr.site != 0 && !e.plan.program.sites[instr.site].library &&
                e.plan.objects[e.plan.pcOf(instr)].empty());
      if (isArithmetic(instr.op) && !isComparison(instr.op)) sources.insert_range(instr.args);
    }
  }
  return given;
}

bool restsOnInitialFlag(const HazardEvidence& e) { return e.seen.onInitialFlag; }

bool readsAbsentLane(const HazardEvidence& e) { return e.is(Kind::AbsentSource); }

bool lacksOnlyAcquire(const HazardEvidence& e) {
  return e.seen.hazard.lack == facts::Hazard::MissingSync::Acquire;
}

bool mayBeAPun(const HazardEvidence& e) { return e.is(Kind::CrossRead); }

struct DoubtRule {
  bool (*applies)(const HazardEvidence&);
  facts::Doubt doubt;
};

constexpr std::string_view kStateSizes = "an assert on the arguments, or a launch in this file, settles it";
constexpr std::string_view kStateShape = "--block-dim, __launch_bounds__ or an assert on blockDim settles it";
constexpr std::string_view kNotPromised = "CUDA does not promise that";
constexpr std::string_view kInstantiate = "an explicit instantiation settles it";

/// The reasons to doubt a hazard, strongest and most specific first. The first that applies is reported.
constexpr auto kRows = std::to_array<DoubtRule>({
    {exitCountsAsArrival,
     {"exit-counts-as-arrival", Guessed,
      "from sm_70 on, a barrier does not wait for threads that have returned",
      "it matters only for older GPUs"}},
    {restsOnUnknownCode,
     {"unknown-code", Guessed, "it rests on a value from code that is not modelled",
      "the kernel's assumptions in --format=json name that code"}},
    {restsOnUnsetConstant,
     {"unset-constant", Guessed, "it rests on constant memory whose contents are not known",
      "a cudaMemcpyToSymbol of known values before the launch, or an assert, settles it"}},
    {hasGivenMask,
     {"given-mask", Guessed, "the mask comes from an argument or a buffer, and its value is a sample",
      "a constant in the launch, or an assert, settles it"}},
    {restsOnInitialFlag,
     {"initial-flag", Guessed, "a wait ended at once, because its flag was taken to start at 0",
      "it is real if the flag does"}},
    {needsOddBlock, {"odd-block", Guessed, "it needs a block with an odd number of threads", kStateShape}},
    {countsOnAssumedBlock,
     {"unstated-block", Guessed, "the barrier may be written for another block than the assumed one",
      kStateShape}},
    {dataBrokeAssertion,
     {"data-broke-assertion", Guessed, "the sample data failed an assertion of the kernel",
      "it is real only if data that pass the assertion can lead here"}},
    {bothIndicesLoaded,
     {"loaded-indices", Guessed, "both indices come from data, which may keep them apart",
      "it is real if two threads can load the same index"}},
    {dataChoosesWriters,
     {"data-chooses-writer", Guessed, "data choose the threads that write, and may choose only one",
      "it is real if two threads can pass the test"}},
    {namesInTwoFunctions,
     {"names-in-two-functions", Guessed, "two functions declare the names, and may mean to share the buffer",
      "passing a pointer instead settles it"}},
    {breaksPrecondition,
     {"unmet-precondition", Guessed, "no values were found that meet every precondition",
      "a launch with constant arguments settles it"}},
    {overrunsRow, {"row-overrun", Guessed, "the assumed values let an index run past its row", kStateSizes}},
    {smallerBlockFits,
     {"smaller-block-fits", Guessed, "a smaller block than the assumed one would fit", kStateShape}},
    {dependsOnArrangement,
     {"guessed-arrangement", Guessed, "it depends on how the assumed block is arranged", kStateShape}},
    {followsOverflow,
     {"follows-overflow", Guessed, "the assumed values also put an index out of bounds", kStateSizes}},
    {needsRaggedSize,
     {"ragged-size", Guessed,
      "it needs a size that is no multiple of the block, which the kernel does not test for", kStateSizes}},
    {hasProversInputs,
     {"unusual-values", Guessed, "nothing in the source says that these values can occur", kStateSizes}},
    {goesAwayWithOtherValues,
     {"other-values-are-fine", Guessed, "it goes away under other ordinary values", kStateSizes}},
    {needsUnrelatedValues,
     {"unrelated-values", Guessed, "it rests on several assumed values, which callers may keep in step",
      kStateSizes}},
    {hasGuessedValues,
     {"guessed-template-values", Guessed, "the numbers in the template arguments are guessed", kInstantiate}},
    {wholeWarpsMeet,
     {"whole-warps", Assumed, "whole warps that meet at different barriers work on today's GPUs",
      kNotPromised}},
    {runsOffTheEnd,
     {"runs-off-the-end", Assumed, "today's GPUs do not wait for threads that have left the kernel",
      kNotPromised}},
    {readsAbsentLane,
     {"absent-lane", Assumed, "the value from an absent lane may be one that does no harm", kNotPromised}},
    {lacksOnlyAcquire,
     {"missing-acquire", Assumed, "it works unless the access is served from a cache or moved up",
      kNotPromised}},
    {isCopiedOperand,
     {"copied-operand", Assumed, "libraries leave out the fence after cp.async, and it works on today's GPUs",
      "PTX does not promise that"}},
    {mayBeAPun,
     {"deliberate-pun", Assumed, "reading through another name may be deliberate",
      "a cast of one name makes that plain"}},
    {isInCallersMemory,
     {"callers-memory", Assumed, "all threads are taken to give the function the same array",
      "a kernel in this file that calls it settles it"}},
    {hasGuessedTypes,
     {"guessed-template-types", Assumed, "the types in the template arguments are guessed", kInstantiate}},
    {needsVariedData,
     {"varied-data", Assumed, "it needs buffers whose elements differ",
      "it is real unless the data rule it out"}},
    {restsOnAssumedValues,
     {"assumed-values", Assumed, "it rests on values that the source leaves open", kStateSizes}},
});
static_assert(std::ranges::is_sorted(kRows, {}, [](const DoubtRule& row) { return row.doubt.limit; }));

constexpr facts::Doubt kGuessedSizes{"guessed-sizes", Guessed,
                                     "the sizes follow from guessed template arguments", kInstantiate};

}  // namespace

bool tiesInputs(const Observation& seen, Taint more) {
  return !seen.guardedBySizeTest && (seen.taint & kInputs) != 0 &&
         std::popcount((seen.taint | more) & kInputs) > 1;
}

HazardEvidence::HazardEvidence(const ir::Kernel& kernel, const Architecture& target,
                               const ScenarioRunner& trials, InputOrigin inputs, const ScenarioRun& trial,
                               const Observation& seen)
    : kernel(kernel),
      target(target),
      plan(trials.plan()),
      trials(trials.all()),
      inputs(inputs),
      trial(trial),
      seen(seen),
      taint(seen.taint) {
  // Add the taint of all branch conditions, since a branch may skip a barrier or a store.
  if (is(Kind::Race) || is(Kind::Uninitialized)) taint |= trial.run.conditionTaint & kAssumed;
  if (trial.scenario.data == Scenario::DataPattern::Flat) taint |= kThreadData;
  if (trial.launchGuessed) taint |= kGuess;
}

const facts::Doubt* gravestDoubt(const HazardEvidence& evidence) {
  const auto* row =
      llvm::find_if(kRows, [&](const DoubtRule& candidate) { return candidate.applies(evidence); });
  return row != kRows.end() ? &row->doubt : nullptr;
}

const facts::Doubt* doubtSizes(const ir::Kernel& kernel) {
  return kernel.templateArguments != ir::Kernel::TemplateArguments::Given ? &kGuessedSizes : nullptr;
}

const facts::Doubt* doubtUnknownCode() {
  return &std::ranges::find(kRows, &restsOnUnknownCode, &DoubtRule::applies)->doubt;
}

std::vector<const facts::Doubt*> allDoubts() {
  std::vector<const facts::Doubt*> doubts{&kGuessedSizes};
  for (const DoubtRule& row : kRows) doubts.push_back(&row.doubt);
  return doubts;
}

}  // namespace smemlint::explore
