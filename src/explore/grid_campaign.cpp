#include <llvm/ADT/Sequence.h>

#include "challenge.h"
#include "grid_launch.h"
#include "seeds.h"
#include "smemlint/ir/limits.h"

namespace smemlint::explore {
namespace {

using namespace exec;

constexpr std::int64_t kLargeSize = 2048;
constexpr std::int64_t kOddSize = 1001;
constexpr std::int64_t kTinySize = 2;

/// Chooses the multi-block runs: one per launch, then variations of data and schedule, then attempts to
/// refute each race.
class GridScenarioPlanner {
 public:
  GridScenarioPlanner(const KernelContext& context, KernelRuns& into)
      : context_(context), result_(into), trials_(into.trials) {}

  void run() {
    LaunchFinder seeds(context_, result_);
    seeds.addLaunches();
    runSeeds();
    if (trials_.all().empty()) {
      seeds.assumeLaunch();
      runSeeds();
    }
    // Do not retest races if stored values are missing: the caller will start over with them.
    if (!trials_.lacksValues()) challengeHazards(result_);
  }

 private:
  void runSeeds() {
    for (const ReachedLaunch& seed : result_.seeds) {
      LaunchOrigin origin = seed.origin;
      // Assume one thread per block if the kernel never reads its thread index.
      if (origin.shapeAssumed && !tellsThreadsApart()) origin.shape = Dim3{};
      Scenario scenario = seed.scenario;
      scenario.blocks = Scenario::GridExtent::Sample;
      for (; scenario.launch < std::min(seed.launches.size(), limits::kGridLaunchesPerOrigin);
           ++scenario.launch) {
        const ScenarioRun* trial = attempt(origin, scenario);
        if (trial != nullptr && mayHaveIdleBlocks(*trial)) {
          Scenario large = scenario;
          large.size = kLargeSize;
          if (const ScenarioRun* larger = attempt(origin, large)) trial = larger;
        }
        if (trial != nullptr) vary(*trial);
      }
    }
  }

  [[nodiscard]] bool mayHaveIdleBlocks(const ScenarioRun& trial) const {
    if (trial.launch.blocks.size() == 1) return (trial.launch.gridTaint() & kInputs) != 0;
    return llvm::any_of(llvm::seq<Pc>(result_.plan->code.size()), [&](Pc pc) {
      const auto isWithinBlock = [&](Pc branch) {
        const InstrCoverage& test = trial.run.coverage[branch];
        return (test.taint & kInputs) != 0 && (test.taint & kBlockIndex) != 0 && test.splitAt != 0 &&
               trial.run.coverage[pc].threads <= trial.launch.shape().volume();
      };
      return result_.isTarget(pc) && llvm::any_of(result_.plan->controllers(pc), isWithinBlock);
    });
  }

  [[nodiscard]] bool tellsThreadsApart() const {
    const ir::Program& program = context_.kernel.program;
    return readsAxis(program, ir::Builtin::ThreadRank, 0) || readsAxis(program, ir::Builtin::ThreadIdx, 0) ||
           readsAxis(program, ir::Builtin::ThreadIdx, 1);
  }

  const ScenarioRun* attempt(const LaunchOrigin& origin, const Scenario& scenario) {
    return trials_.exhausted() ? nullptr : trials_.run(origin, scenario);
  }

  void vary(const ScenarioRun& trial) {
    using enum Scenario::DataPattern;
    Scenario scenario = trial.scenario;
    if ((trial.run.conditionTaint & kTiming) != 0) {
      scenario.blocks = Scenario::GridExtent::All;
      for (const auto signals : {Scenario::FlagSchedule::Prompt, Scenario::FlagSchedule::HighestWarpFirst}) {
        scenario.signals = signals;
        attempt(trial.origin, scenario);
      }
    }
    scenario = trial.scenario;
    scenario.flags = false;
    for (const std::int64_t size : {kOddSize, kTinySize}) {
      scenario.size = size;
      if ((trial.run.conditionTaint & kInputs) != 0 && !result_.unreached().empty())
        attempt(trial.origin, scenario);
    }
    if ((trial.run.used & kThreadData) == 0) return;
    scenario = trial.scenario;
    for (const Scenario::DataPattern data : {Spread, Spread, Flat}) {
      scenario.data = data;
      ++scenario.seed;
      if (data == Flat) scenario.fill = 2;
      attempt(trial.origin, scenario);
    }
  }

  const KernelContext& context_;
  KernelRuns& result_;
  ScenarioRunner& trials_;
};

void addNeeds(const KernelRuns& runs, ir::GlobalSliceOptions& needs) {
  for (const ScenarioRun& trial : runs.trials.all()) {
    for (const auto [index, argument] : llvm::enumerate(trial.launch.arguments)) {
      const ir::Address address = ir::decode(argument.bits);
      if (address.space == ir::Space::Unknown && address.object < index)
        needs.aliases.insert({address.object, static_cast<std::uint32_t>(index)});
    }
    for (const detect::Observation& race : llvm::make_second_range(trial.seen.hazards)) {
      if (race.valuesUnknown) needs.values.insert({race.hazard.first.site, race.hazard.second.site});
    }
  }
}

}  // namespace

/// Adds read-only loads and stored values to the slice only once a run needs them, since they are costly.
std::optional<KernelRuns> exploreGrid(const KernelContext& context) {
  const ir::Program& program = context.kernel.program;
  if (context.slicer.pointsTo().writtenBuffers().empty()) return std::nullopt;
  ir::GlobalSliceOptions needs;
  for (unsigned slices = 1;; ++slices) {
    auto plan = std::make_unique<ExecutionPlan>(program, context.slicer.pointsTo(),
                                                sliceForGlobalMemory(program, context.slicer, needs));
    if (!plan->followsGlobal()) return std::nullopt;
    KernelRuns runs(context, std::move(plan));
    GridScenarioPlanner(context, runs).run();
    const ir::GlobalSliceOptions before = needs;
    addNeeds(runs, needs);
    if (needs == before) return runs;
    if (slices < limits::kGridSlices) continue;
    for (const ir::Instr& instr : program.code) needs.values.insert(instr.site);
  }
}

}  // namespace smemlint::explore
