#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/SetVector.h>

#include "challenge.h"
#include "reach.h"
#include "seeds.h"
#include "smemlint/ir/dependence.h"
#include "smemlint/ir/limits.h"

namespace smemlint::explore {
namespace {

using namespace exec;

constexpr std::int64_t kTinySize = 4;
constexpr std::int64_t kLargeSize = 2048;
constexpr std::uint32_t kOddSize = 37;

/// The standard scenarios: powers of two, then sizes that leave a block partly empty. The latter are
/// multiples of 8, so that divisions in vectorised code stay exact.
std::vector<Scenario> profiles() {
  return {
      {.size = 256},
      {.size = kLargeSize, .flags = false, .lastBlock = true, .data = Scenario::DataPattern::Wild, .seed = 1},
      {.size = 64, .seed = 2},
      {.size = 1000, .ragged = true, .lastBlock = true, .seed = 3},
      {.size = 24, .ragged = true, .lastBlock = true, .seed = 4}};
}

/// The problem size to use: the profile's, made odd if it should leave a 2D block partly idle but would not.
std::int64_t sizeFor(const Scenario& profile, const ReachedLaunch& seed) {
  const bool fillsRows = llvm::any_of(seed.launches, [&](const Launch& launch) {
    return launch.shape().y > 1 && profile.size % launch.shape().y == 0;
  });
  return profile.ragged && fillsRows && profile.size < kWarpSize ? profile.size - 3 : profile.size;
}

/// How many of a statement's launches get every standard scenario: one per block shape, plus the last.
std::size_t mainLaunches(const ReachedLaunch& seed) {
  std::set<Dim3> shapes;
  for (const Launch& launch : seed.launches) shapes.insert(launch.shape());
  return std::min(shapes.size() + 1, seed.launches.size());
}

/// The constants and arguments that the kernel compares with global data for equality.
std::vector<std::int64_t> soughtValues(const ExecutionPlan& plan, const Launch& launch) {
  const auto definitionBehind = [&](ir::Value value) {
    const ir::Instr* instr = plan.definition(value);
    return instr != nullptr && instr->op == ir::Op::Convert ? plan.definition(instr->args[0]) : instr;
  };
  std::set<std::int64_t> values;
  for (const ir::Instr& test : plan.code) {
    for (unsigned side = 0;
         (test.op == ir::Op::Eq || test.op == ir::Op::Ne) && !isFloat(test.type) && side < 2; ++side) {
      const ir::Instr* data = definitionBehind(test.args[side]);
      const ir::Instr* other = definitionBehind(test.args[1 - side]);
      if (data == nullptr || data->op != ir::Op::Load || !plan.objects[plan.pcOf(*data)].empty()) continue;
      if (plan.values[test.args[1 - side]].constant) values.insert(plan.values[test.args[1 - side]].bits);
      if (other != nullptr && other->op == ir::Op::Param && other->index < launch.arguments.size())
        values.insert(launch.arguments[other->index].bits);
    }
  }
  return {values.begin(), values.end()};
}

/// Chooses a kernel's sample inputs: standard ones for each launch, then ones that reach uncovered code, then
/// other data, schedules and block shapes.
class BlockScenarioPlanner {
 public:
  BlockScenarioPlanner(const KernelContext& context, KernelRuns& into)
      : context_(context), result_(into), plan_(*into.plan), trials_(into.trials) {}

  /// Returns false if it stopped early because the slice lacks stored values and `mayAbandon` is set.
  bool run(bool mayAbandon) {
    mayAbandon_ = mayAbandon;
    LaunchFinder seeds(context_, result_);
    seeds.addLaunches();
    runProfiles();
    if (trials_.all().empty()) {
      seeds.assumeLaunch();
      runProfiles();
    }
    for (const auto step : {&BlockScenarioPlanner::reachTheRest, &BlockScenarioPlanner::varyData,
                            &BlockScenarioPlanner::tryLongData, &BlockScenarioPlanner::trySlowSignals,
                            &BlockScenarioPlanner::tryRaggedWarp, &BlockScenarioPlanner::runOtherLaunches,
                            &BlockScenarioPlanner::tryOblongBlock, &BlockScenarioPlanner::tryOtherShapes,
                            &BlockScenarioPlanner::tryOddBlock, &BlockScenarioPlanner::tryFullBlock,
                            &BlockScenarioPlanner::trySeveralBlocks}) {
      if (!trials_.all().empty() && !abandoned()) (this->*step)();
    }
    if (!trials_.all().empty() && !abandoned()) solveForTheRest(context_, result_);
    return !abandoned();
  }

 private:
  void runProfiles() {
    for (const Scenario& general : profiles()) {
      for (const ReachedLaunch& seed : result_.seeds) {
        Scenario profile = general;
        profile.values = seed.scenario.values;
        profile.noArguments = seed.scenario.noArguments;
        profile.size = sizeFor(general, seed);
        for (profile.launch = 0; profile.launch < mainLaunches(seed); ++profile.launch) {
          // Once a hazard may depend on the inputs, run even over budget, to see if other inputs avoid it.
          const bool mustRefute =
              !profile.ragged && llvm::any_of(trials_.all(), [&](const ScenarioRun& trial) {
                return trial.origin.host == seed.origin.host && !trial.seen.hazards.empty() &&
                       (trial.run.used & kInputs) != 0;
              });
          if (!abandoned() && (mustRefute || !trials_.exhausted())) trials_.run(seed.origin, profile);
        }
      }
    }
  }

  void reachTheRest() {
    // Try tiny inputs: a loop over a product of sizes may time out, and an input may be a small count such as
    // a radius.
    const ScenarioRun& first = trials_.all().front();
    const auto restsOnInputs = [](const auto& entry) {
      return entry.second.hazard.kind == facts::Hazard::Kind::Race && (entry.second.taint & kInputs) != 0;
    };
    if ((first.run.cutShort && (!result_.unreached().empty() || !first.run.violations.empty())) ||
        llvm::any_of(first.seen.hazards, restsOnInputs)) {
      Scenario tiny = first.scenario;
      tiny.size = kTinySize;
      trials_.run(first.origin, tiny);
    }
    std::set<BranchGoal> tried;
    for (bool progress = true; progress && tried.size() < limits::kGoals && !trials_.exhausted();) {
      progress = llvm::any_of(goals(), [&](BranchGoal goal) {
        return tried.size() < limits::kGoals && tried.insert(goal).second && pursue(goal);
      });
    }
  }

  bool pursue(BranchGoal goal) {
    const auto near = llvm::find_if(trials_.all(), [&](const ScenarioRun& trial) {
      const InstrCoverage& branch = trial.run.coverage[goal.branch];
      const bool getsThere =
          goal.iteration == 0 ||
          trial.run.coverage[plan_.structure.loopAround(goal.branch)].iterations >= goal.iteration;
      return branch.threads != 0 && getsThere && (branch.taint & (kInputs | kBlockIndex)) != 0;
    });
    if (near == trials_.all().end()) return false;
    const auto [first, last] = near->run.coverage[goal.branch].ends;
    const ScenarioRun& from = *near;
    return trials_.pursue(from, goal, first) != nullptr ||
           (first != last && trials_.pursue(from, goal, last) != nullptr);
  }

  /// The branch directions that lead to unreached code, around a wait, or to more iterations of a loop.
  [[nodiscard]] std::vector<BranchGoal> goals() const {
    llvm::SetVector<BranchGoal, std::vector<BranchGoal>, std::set<BranchGoal>> found;
    for (const Pc target : result_.unreached()) {
      for (const Pc branch : plan_.controllers(target)) {
        const std::array<bool, 2> ways = coverage(branch).ways;
        if (ways[0] != ways[1] && !plan_.isPrecondition(branch)) found.insert({branch, ways[0]});
      }
    }
    // No proof by terms looks at the ways around a pipeline's waits and arrivals.
    for (Pc pc = 0; pc < plan_.code.size() && isPipeline_; ++pc) {
      for (const Pc branch : isSync(plan_.code[pc].op) ? plan_.controllers(pc) : llvm::ArrayRef<Pc>()) {
        const std::array<bool, 2> ways = coverage(branch).ways;
        if (ways[0] != ways[1] && !plan_.isPrecondition(branch) && plan_.structure.reach(branch) == branch)
          found.insert({branch, ways[0]});
      }
    }
    for (Pc loop = 0; loop < plan_.code.size(); ++loop) {
      if (plan_.code[loop].op != ir::Op::Loop) continue;
      const auto body = llvm::seq(loop, plan_.structure.end(loop));
      if (llvm::none_of(body, [&](Pc pc) {
            return result_.isTarget(pc) && (writes(plan_.code[pc]) || isSync(plan_.code[pc].op));
          }))
        continue;
      const auto iterations = [&](const ScenarioRun& trial) {
        return trial.run.coverage[loop].iterations + (trial.run.coverage[loop].threads != 0 ? 1 : 0);
      };
      const InstrCoverage& best = std::ranges::max_element(trials_.all(), {}, iterations)->run.coverage[loop];
      if (best.iterations < iterationsToWrap(plan_, loop) && best.stay.branch != ir::kNoPc)
        found.insert(best.stay);
    }
    return found.takeVector();
  }

  [[nodiscard]] InstrCoverage coverage(Pc branch) const {
    InstrCoverage all;
    for (const ScenarioRun& trial : trials_.all()) {
      const InstrCoverage& seen = trial.run.coverage[branch];
      all.ways = {all.ways[0] || seen.ways[0], all.ways[1] || seen.ways[1]};
      all.taint |= seen.taint;
    }
    return all;
  }

  /// True if a data-dependent branch controls a barrier and has only gone one way so far.
  [[nodiscard]] bool hasOneSidedVote() const {
    return llvm::any_of(plan_.branches, [&](Pc branch) {
      const InstrCoverage seen = coverage(branch);
      return seen.ways[0] != seen.ways[1] && (seen.taint & kThreadData) != 0 && plan_.decidesBarrier(branch);
    });
  }

  void varyData() {
    using enum Scenario::DataPattern;
    const auto busyness = [&](const ScenarioRun& trial) {
      return llvm::count_if(llvm::seq<Pc>(plan_.code.size()),
                            [&](Pc pc) { return trial.run.coverage[pc].iterations > 1; }) *
             (trial.scenario.ragged ? 0 : 1);
    };
    const ScenarioRun& busiest = *std::ranges::max_element(trials_.all(), {}, busyness);
    Scenario scenario = busiest.scenario;
    scenario.seed = profiles().size();
    const auto run = [&](Scenario::DataPattern data, bool needed) {
      ++scenario.seed;
      scenario.data = data;
      if (needed && !trials_.exhausted()) trials_.run(busiest.origin, scenario);
    };
    for (const Scenario::DataPattern data : {Wild, Tame}) run(data, !result_.unreached().empty());
    const bool oneSided = hasOneSidedVote();
    for (const Scenario::DataPattern data : {Flat, Flat, Flat, Flat}) run(data, hasOneSidedVote());
    // Use data that vary in patches, so that warps take different branches.
    for (const Scenario::DataPattern data : {Patchy, Patchy}) run(data, oneSided);
    const std::vector<std::int64_t> sought = soughtValues(plan_, busiest.launch);
    for (const std::int64_t value : llvm::ArrayRef(sought).take_front(limits::kSoughtValues)) {
      scenario.fill = value;
      run(Flat, !result_.unreached().empty());
    }
  }

  /// Runs with large data values if data ended a pipeline loop before its second iteration.
  void tryLongData() {
    const auto isShort = [&](Pc loop) {
      const auto byData = [&](Pc exit) { return (coverage(exit).taint & kData) != 0; };
      return plan_.code[loop].op == ir::Op::Loop && plan_.loop(loop).handshakes &&
             llvm::any_of(plan_.loop(loop).exits, byData) &&
             llvm::all_of(trials_.all(),
                          [&](const ScenarioRun& trial) { return trial.run.coverage[loop].iterations < 2; });
    };
    if (llvm::none_of(llvm::seq<Pc>(plan_.code.size()), isShort)) return;
    const ScenarioRun& first = trials_.all().front();
    trials_.run(
        first.origin,
        {.size = kLargeSize, .data = Scenario::DataPattern::Flat, .fill = kLargeSize, .seed = kLargeSize});
  }

  /// Reruns with fixed warp orders: a flag wait that ends too early shows only if the signalling thread is
  /// late.
  void trySlowSignals() {
    const auto readsFlag = [&](const ir::Instr& instr) {
      return instr.op == ir::Op::Atomic && (instr.result != ir::kNoValue || !writes(instr)) &&
             !plan_.objects[plan_.pcOf(instr)].empty();
    };
    if (!plan_.usesFlags || llvm::none_of(plan_.code, readsFlag)) return;
    const ScenarioRun& first = trials_.all().front();
    Scenario scenario = first.scenario;
    for (const auto signals :
         {Scenario::FlagSchedule::LowestWarpFirst, Scenario::FlagSchedule::HighestWarpFirst}) {
      scenario.signals = signals;
      if (!trials_.exhausted()) trials_.run(first.origin, scenario);
    }
  }

  /// Runs block 0 with fewer elements than threads, so that only part of a warp reaches a collective.
  void tryRaggedWarp() {
    const auto keptWarpsWhole = [&](Pc branch) {
      return (coverage(branch).taint & kInputs) != 0 &&
             llvm::none_of(trials_.all(),
                           [&](const ScenarioRun& trial) { return trial.run.coverage[branch].splitWarp; });
    };
    const auto mayLoseLanes = [&](const ir::Instr& instr) {
      return has(instr.op, ir::kNamesLanes) &&
             llvm::any_of(plan_.controllers(plan_.pcOf(instr)), keptWarpsWhole);
    };
    const ScenarioRun& first = trials_.all().front();
    if (first.origin.host != nullptr || trials_.exhausted() || llvm::none_of(plan_.code, mayLoseLanes))
      return;
    Scenario scenario = profiles().back();
    scenario.lastBlock = false;
    trials_.run(first.origin, scenario);
  }

  void runOtherLaunches() {
    for (const ReachedLaunch& seed : result_.seeds) {
      Scenario scenario = seed.scenario;
      for (scenario.launch = mainLaunches(seed);
           scenario.launch < seed.launches.size() && !trials_.exhausted(); ++scenario.launch)
        trials_.run(seed.origin, scenario);
    }
  }

  /// Runs a non-square block, to expose a mix-up of blockDim.x and blockDim.y.
  void tryOblongBlock() {
    const ScenarioRun& first = trials_.all().front();
    const Dim3 square = first.launch.shape();
    const auto oblong = llvm::find_if(result_.assumedShapes, [&](Dim3 shape) {
      return shape.volume() == square.volume() && shape.x != shape.y;
    });
    if (first.origin.shapeAssumed && square.x == square.y && oblong != result_.assumedShapes.end() &&
        readsBuiltin(plan_, ir::Builtin::BlockDim))
      trials_.run({first.origin.host, *oblong, true}, first.scenario);
  }

  void tryOtherShapes() { challengeHazards(result_); }

  /// Runs an odd block size, to expose a misaligned part of the dynamic buffer.
  void tryOddBlock() {
    const ScenarioRun& first = trials_.all().front();
    if (!plan_.program.dynamicObject() || first.launch.shapeTaint() == 0 || first.launch.shape().y != 1 ||
        trials_.exhausted())
      return;
    LaunchOrigin origin = first.origin;
    origin.only = facts::Hazard::Kind::Misaligned;
    if (origin.shapeAssumed) origin.shape = {kOddSize};
    Scenario scenario{.size = origin.shapeAssumed ? first.scenario.size : kOddSize, .ragged = true};
    const std::vector<Launch> launches = trials_.launches(origin, scenario);
    if (!launches.empty() && launches.front().shape().volume() % 2 != 0) trials_.run(origin, scenario);
  }

  /// If a launch passes its thread count as the dynamic byte count, gives every thread work, to expose a
  /// missing `sizeof`.
  void tryFullBlock() {
    const auto near = llvm::find_if(trials_.all(), [](const ScenarioRun& trial) {
      return trial.origin.host != nullptr &&
             launch::goalOf(*trial.origin.host).as<ir::DynamicSizeSpelling>() ==
                 ir::DynamicSizeSpelling::SameAsBlock;
    });
    if (near == trials_.all().end()) return;
    LaunchOrigin origin = near->origin;
    origin.only = facts::Hazard::Kind::BeyondLaunch;
    Scenario scenario = near->scenario;
    scenario.ragged = true;
    for (const InputTable::Input& input : near->inputs) {
      if ((input.bit & near->run.conditionTaint & kInputs) != 0 && input.type != ir::Type::Ptr &&
          !isFloat(input.type))
        scenario.values[input.key] = near->launch.shape().x;
    }
    trials_.run(origin, scenario);
  }

  /// Runs several blocks together, to expose a block that skips a grid barrier.
  void trySeveralBlocks() {
    if (plan_.usesCluster || unevenGridBarriers(plan_.program, context_.slicer.pointsTo()).empty()) return;
    const auto hangs = [](const auto& entry) {
      return entry.second.hazard.kind == facts::Hazard::Kind::Deadlock;
    };
    for (const std::size_t index : llvm::seq(trials_.all().size())) {
      const ScenarioRun& ordinary = trials_.all()[index];
      if (ordinary.origin.only || trials_.exhausted()) continue;
      LaunchOrigin origin = ordinary.origin;
      origin.only = facts::Hazard::Kind::Deadlock;
      Scenario scenario = ordinary.scenario;
      scenario.blocks = Scenario::GridExtent::Sample;
      const ScenarioRun* trial = trials_.run(origin, scenario);
      if (trial != nullptr && llvm::any_of(trial->seen.hazards, hangs)) return;
    }
  }

  [[nodiscard]] bool abandoned() const { return mayAbandon_ && trials_.lacksValues(); }

  const KernelContext& context_;
  KernelRuns& result_;
  const ExecutionPlan& plan_;
  ScenarioRunner& trials_;
  bool isPipeline_ = plan_.needsRunForProof();
  bool mayAbandon_ = false;
};

}  // namespace

KernelRuns explore(const KernelContext& context, std::unique_ptr<ExecutionPlan> plan) {
  // Compute stored values only if two stores conflict, since that is costly.
  if (KernelRuns plain(context, std::move(plan));
      BlockScenarioPlanner(context, plain).run(/*mayAbandon=*/true))
    return plain;
  KernelRuns withValues(context, planOf(context, ir::SliceContents::SharedValues));
  BlockScenarioPlanner(context, withValues).run(/*mayAbandon=*/false);
  return withValues;
}

}  // namespace smemlint::explore
