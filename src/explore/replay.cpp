#include "replay.h"

namespace smemlint::explore {
namespace {

using exec::InputTable;

/// The origin of the earlier runs through `host`, changed to give blocks of `shape`.
std::optional<LaunchOrigin> originFor(const KernelRuns& earlier, const ExecutionPlan* host, Dim3 shape) {
  const auto alike = llvm::find_if(earlier.trials.all(), [&](const ScenarioRun& trial) {
    return trial.origin.host == host && !trial.origin.only;
  });
  if (alike == earlier.trials.all().end() && host == nullptr) return std::nullopt;
  LaunchOrigin origin = alike != earlier.trials.all().end() ? alike->origin : LaunchOrigin{host};
  if (origin.shape) origin.shape = shape;
  return origin;
}

/// Sets what the kernel itself reads, as far as `trial` has shown which inputs those are.
Scenario withKernelInputs(const Counterexample& counterexample, const ScenarioRun& trial) {
  Scenario scenario = trial.scenario;
  for (const auto& [pc, value] : counterexample.inputs) {
    if (const std::uint64_t key = trial.run.coverage[pc].inputKey) scenario.values[key] = value;
  }
  return scenario;
}

Scenario launchScenario(const Counterexample& counterexample, const LaunchOrigin& origin, Scenario scenario,
                        ScenarioRunner& trials) {
  const bool readsGrid = readsBuiltin(trials.plan(), ir::Builtin::GridDim);
  trials.launches(origin, scenario);
  if (origin.host != nullptr) {
    launch::OperandValues wanted = counterexample.operands;
    // Ask for no more blocks than the counterexample needs.
    for (unsigned axis = 0; axis < 3; ++axis) {
      if (counterexample.blockIndex.at(axis) == 0 && !readsGrid) wanted.erase(ir::kGrid + axis);
    }
    trials.solveHost(*origin.host, wanted, scenario);
  }
  for (unsigned axis = 0; axis < 3; ++axis) {
    const std::int64_t index = counterexample.blockIndex.at(axis);
    const auto blocks = counterexample.operands.find(ir::kGrid + axis);
    if (index != 0) scenario.values[InputTable::blockKey(axis)] = index;
    if (origin.host == nullptr && (index != 0 || readsGrid))
      scenario.values[InputTable::gridKey(axis)] =
          blocks != counterexample.operands.end() ? blocks->second : index + 1;
  }
  // A loop on the host may make several launches: take the one that agrees most with the counterexample.
  const std::vector<Launch> launches = trials.launches(origin, scenario);
  const auto agreement = [&](const Launch& launch) {
    return std::pair(
        launch.shape() == launch::extentsAt(counterexample.operands, ir::kBlock),
        llvm::count_if(llvm::enumerate(launch.arguments), [&](const auto& argument) {
          const auto wanted = counterexample.operands.find(ir::kFirstArgument + argument.index());
          return wanted != counterexample.operands.end() && wanted->second == argument.value().bits;
        }));
  };
  scenario.launch = std::ranges::max_element(launches, {}, agreement) - launches.begin();
  return scenario;
}

}  // namespace

ir::StandaloneSlice sliceOf(const KernelContext& context, const KernelRuns& runs) {
  return standaloneSlice(context.kernel.program, context.slicer.pointsTo(),
                         context.slicer.kernel(*runs.plan->detail));
}

std::optional<std::pair<LaunchOrigin, Scenario>> scenarioFor(const KernelContext& context,
                                                             const KernelRuns& earlier,
                                                             const Counterexample& counterexample,
                                                             const ExecutionPlan* host) {
  // An input may decide whether the kernel gets to read the next one.
  constexpr unsigned kRuns = 3;
  const std::optional<LaunchOrigin> origin =
      originFor(earlier, host, *launch::extentsAt(counterexample.operands, ir::kBlock));
  if (!origin) return std::nullopt;
  LaunchOrigin exact = *origin;
  exact.isExact = true;
  KernelRuns scouts(context, planOf(context, counterexample.detail));
  // Start from inputs that are known to reach the launch.
  const auto seed =
      std::ranges::find(earlier.seeds, host, [](const ReachedLaunch& each) { return each.origin.host; });
  Scenario scenario;
  if (seed != earlier.seeds.end()) scenario.values = seed->scenario.values;
  scenario = launchScenario(counterexample, exact, std::move(scenario), scouts.trials);
  for (unsigned count = 0; count < kRuns && !counterexample.inputs.empty(); ++count) {
    const ScenarioRun* trial = scouts.trials.run(exact, scenario);
    if (trial == nullptr || std::exchange(scenario, withKernelInputs(counterexample, *trial)) == scenario)
      break;
  }
  return std::pair(*origin, scenario);
}

KernelRuns replay(const KernelContext& context, const KernelRuns& earlier,
                  const Counterexample& counterexample, const ExecutionPlan* host) {
  KernelRuns replayed(context, planOf(context, ir::SliceContents::SharedValues));
  if (auto found = scenarioFor(context, earlier, counterexample, host)) {
    found->first.isExact = true;
    replayed.trials.run(found->first, found->second);
  }
  return replayed;
}

std::optional<KernelRuns> runLoopsWhole(const KernelContext& context, const KernelRuns& earlier) {
  const auto isAboutLoop = [](const auto& cutoff) {
    return cutoff.first == exec::CutoffReason::ShortenedLoop ||
           cutoff.first == exec::CutoffReason::EndlessLoop;
  };
  const auto shortened = llvm::find_if(earlier.trials.all(), [&](const ScenarioRun& trial) {
    return !trial.origin.only && llvm::any_of(trial.run.cutoffs, isAboutLoop);
  });
  if (shortened == earlier.trials.all().end()) return std::nullopt;
  Scenario scenario = shortened->scenario;
  scenario.shortensLoops = false;
  for (const ir::SliceContents detail : {*earlier.plan->detail, ir::SliceContents::SharedValues}) {
    KernelRuns whole(context, planOf(context, detail));
    whole.trials.run(shortened->origin, scenario);
    if (!whole.trials.lacksValues() || detail == ir::SliceContents::SharedValues) return whole;
  }
  return std::nullopt;
}

}  // namespace smemlint::explore
