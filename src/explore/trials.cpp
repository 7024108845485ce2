#include "smemlint/explore/trials.h"

#include "grid_launch.h"
#include "search.h"
#include "smemlint/facts/wording.h"
#include "smemlint/ir/evaluate.h"
#include "smemlint/ir/limits.h"

namespace smemlint::explore {
namespace {

using namespace exec;

constexpr std::size_t kGridShare = 2;

bool isValid(const Launch& launch) {
  return llvm::all_of(launch.block,
                      [](TaintedValue extent) { return extent.bits > 0 && extent.bits <= kMaxBlockSize; }) &&
         launch.shape().volume() <= kMaxBlockSize;
}

/// True if the block size, not an argument, causes this violation.
bool blamesShape(const ExecutionPlan& plan, const Run& run, const FailedPrecondition& failure) {
  if ((failure.taint & kInputs) == 0) return true;
  if (!failure.bounds || (run.coverage[failure.where].taint & kInputs) != 0) return false;
  const auto isDynamic = [&](std::uint32_t object) { return plan.program.shared[object].dynamic; };
  const auto guardsThreads = [&](Pc branch) {
    return (run.coverage[branch].taint & kShape) != 0 && (run.coverage[branch].taint & kInputs) != 0;
  };
  return llvm::none_of(plan.objects[failure.where], isDynamic) &&
         llvm::none_of(plan.controllers(failure.where), guardsThreads);
}

/// Whether no assumed value moves an access or the end of its array.
bool isFixedOverrun(const ExecutionPlan& plan, const Run& run, const Launch& launch, Pc access) {
  const bool isDynamic = llvm::is_contained(plan.objects[access], plan.program.dynamicObject());
  const Taint ofSize = isDynamic ? launch.dynamicBytes.value_or(TaintedValue{}).taint : 0;
  return ((run.coverage[access].taint | ofSize) & kAssumed) == 0;
}

/// The assumed values that fail an assertion or a guard.
Taint unmetIn(const Failures& failures) {
  Taint unmet = 0;
  for (const FailedPrecondition& failure : failures) unmet |= failure.bounds ? 0 : failure.taint & kAssumed;
  return unmet;
}

void keepOnly(facts::Hazard::Kind kind, ScenarioRun& trial) {
  trial.seen.hazards.remove_if(
      [&](const auto& entry) { return entry.second.hazard.kind != kind || trial.unmet != 0; });
  for (auto& [key, observation] : trial.seen.hazards) observation.guardedBySizeTest = true;
}

}  // namespace

bool readsBuiltin(const ExecutionPlan& plan, ir::Builtin builtin) {
  return llvm::any_of(plan.code, [&](const ir::Instr& instr) {
    return instr.op == ir::Op::Builtin && instr.as<ir::Builtin>() == builtin;
  });
}

std::uint32_t iterationsToWrap(const ExecutionPlan& plan, Pc loop) {
  std::uint32_t pending = 0;
  for (Pc pc = loop; pc < plan.structure.end(loop); ++pc) {
    if (plan.code[pc].op == ir::Op::AsyncWait && plan.structure.loopAround(pc) == loop)
      pending = std::max<std::uint32_t>(pending, plan.values[plan.code[pc].args[0]].bits);
  }
  return pending + 2;
}

facts::LaunchDescription describeLaunch(const LaunchOrigin& origin, const Launch& launch) {
  facts::LaunchDescription launchInfo{.block = launch.shape(),
                                      .blockAssumed = launch.shapeTaint() != 0,
                                      .blockMatters = launch.shapeTaint() != 0};
  if (launch.dynamicBytes) launchInfo.dynamicBytes = launch.dynamicBytes->bits;
  if (origin.host == nullptr) return launchInfo;
  const ir::Instr& instr = launch::goalOf(*origin.host);
  const ir::Program& host = origin.host->program;
  std::uint32_t frame = host.sites[instr.site].frame;
  launchInfo.launcher = facts::withoutTemplateArguments(host.frames[frame].function);
  while (frame != 0 && host.frames[frame].library) frame = host.frames[frame].parent;
  launchInfo.launchCall = host.placeIn(frame, instr.site);
  launchInfo.caller = host.frames.front().call;
  launchInfo.launch = host.sites[instr.site].where;
  launchInfo.size = host.sites[instr.index].where;
  launchInfo.sizeText = host.sites[instr.index].text;
  return launchInfo;
}

StepBudget StepBudget::of(const ir::Kernel& kernel) {
  const auto [rank, size] = kernel.family;
  // Give the full budget to a few instantiations, spread evenly in name order for variety.
  if (size <= limits::kThoroughInstantiations ||
      rank * limits::kThoroughInstantiations % size < limits::kThoroughInstantiations)
    return {true, limits::kRunStepsPerKernel, limits::kSearchStepsPerKernel, limits::kLongLoopSteps,
            limits::kSolverSteps};
  return {false, limits::kRunStepsPerKernel / 16,
          limits::kSearchStepsPerKernel / (size > limits::kManyInstantiations ? 24 : 4),
          limits::kLongLoopSteps / 16, limits::kSolverSteps / 16};
}

ScenarioRunner::ScenarioRunner(const ir::Kernel& kernel, UserLaunch stated, const ExecutionPlan& plan,
                               std::shared_ptr<BlockRunner> runner, launch::HostSliceCache& hosts)
    : kernel_(kernel),
      stated_(std::move(stated)),
      plan_(plan),
      runner_(std::move(runner)),
      hosts_(hosts),
      effort_(StepBudget::of(kernel)),
      solutionsLeft_(effort_.full ? limits::kHostSolutions : 0) {
  for (const ir::Instr& instr : plan.code) {
    if (instr.op == ir::Op::Param && instr.type != ir::Type::Ptr) parameters_.push_back(instr.index);
    if (!isComparison(instr.op)) continue;
    for (const ir::Value arg : instr.args) {
      const ir::ValueInfo& value = plan.values[arg];
      if (value.constant && value.bits != 0 && value.type != ir::Type::Ptr)
        inputs_.comparedConstants.push_back(ir::toDouble(value.type, value.bits));
    }
  }
}

std::optional<Failures> ScenarioRunner::probe(const LaunchOrigin& origin, const Scenario& scenario,
                                              Thread thread, BranchGoal goal) {
  if (searchExhausted()) return std::nullopt;
  HostRun host = runHost(origin, scenario);
  if (scenario.launch >= host.launches.size() || !isValid(host.launches[scenario.launch])) {
    addUnreachedPenalty(host.failures);
    return host.failures;
  }
  const Launch& launch = host.launches[scenario.launch];
  thread = std::min<Thread>(thread, launch.shape().volume() - 1);
  const Run run = probeThread(plan_, {inputs_, scenario}, launch, thread, goal, limits::kStepsPerProbe);
  searchWork_ += run.work + plan_.code.size();
  if (goal.branch != ir::kNoPc && run.goal.distance != 0)
    host.failures.insert(host.failures.begin(), run.goal);
  llvm::copy_if(run.violations, std::back_inserter(host.failures),
                [&](const FailedPrecondition& failure) { return !certainOverruns_.contains(failure.where); });
  return host.failures;
}

bool ScenarioRunner::fits(const LaunchOrigin& origin) {
  Scenario scenario;
  const std::vector<Launch> made = launches(origin, scenario);
  if (made.empty()) return false;
  const auto last = static_cast<Thread>(origin.shape->volume() - 1);
  const auto lastLeader = static_cast<Thread>(last / kWarpSize * kWarpSize);
  return llvm::all_of(std::array{last, lastLeader}, [&](Thread thread) {
    const Run run = probeThread(plan_, {inputs_, scenario}, made.front(), thread, {}, limits::kStepsPerProbe);
    return llvm::none_of(run.violations,
                         [&](const FailedPrecondition& failure) { return blamesShape(plan_, run, failure); });
  });
}

/// True if the scenario and launch match `earlier` in everything that its run depended on.
bool ScenarioRunner::repeats(const ScenarioRun& earlier, const Scenario& scenario,
                             const Launch& launch) const {
  const Taint used = earlier.run.used;
  const Scenario& before = earlier.scenario;
  if (((used & (kData | kGuess)) != 0 && before.seed != scenario.seed) || before.signals != scenario.signals)
    return false;
  const bool sameInputs = before.size == scenario.size && before.uneven == scenario.uneven &&
                          before.flags == scenario.flags && before.values == scenario.values;
  if ((used & kInputs) != 0 && !sameInputs) return false;
  if ((used & kBlockIndex) != 0 &&
      (before.lastBlock != scenario.lastBlock || before.uneven != scenario.uneven ||
       (before.values != scenario.values) || (scenario.lastBlock && !sameInputs)))
    return false;

  const auto same = [](TaintedValue a, TaintedValue b) { return a.bits == b.bits; };
  const auto sameArgument = [&](TaintedValue a, TaintedValue b) {
    return a.bits == b.bits || ((a.taint & kInputs) != 0 && (a.taint & used & kInputs) == 0);
  };
  const auto sameBytes = [](const auto& a, const auto& b) { return *a.second == *b.second; };
  return !earlier.origin.only && earlier.launch.shape() == launch.shape() &&
         earlier.launch.blocks == launch.blocks &&
         (!plan_.usesCluster || earlier.launch.clusterShape() == launch.clusterShape()) &&
         std::ranges::equal(earlier.launch.constants, launch.constants, sameBytes) &&
         std::ranges::equal(earlier.launch.buffers, launch.buffers, sameBytes) &&
         ((used & kBlockIndex) == 0 || std::ranges::equal(earlier.launch.grid, launch.grid, same)) &&
         same(earlier.launch.dynamicBytes.value_or(TaintedValue{-1}),
              launch.dynamicBytes.value_or(TaintedValue{-1})) &&
         std::ranges::equal(earlier.launch.arguments, launch.arguments, sameArgument);
}

RunOptions ScenarioRunner::optionsFor(const Scenario& scenario, const Launch& launch) const {
  if (launch.blocks.empty() && !plan_.followsGlobal())
    return {.budget = limits::kStepsPerRun,
            .longLoop = scenario.shortensLoops ? effort_.longLoop : limits::kStepsPerRun};
  const std::size_t share = kGridShare * std::max<std::size_t>(launch.blocks.size(), 1);
  return {.budget = effort_.trials / share, .longLoop = effort_.longLoop / share};
}

/// An overrun is a bug, and no reason to choose other sizes, if the host provides for these or no others
/// help.
bool ScenarioRunner::isRepairable(const FailedPrecondition& failure, const LaunchOrigin& origin,
                                  const Scenario& scenario, const Launch& launch) {
  return !failure.bounds ||
         (!certainOverruns_.contains(failure.where) && !hostLimits(origin, scenario, launch, failure.taint));
}

Launch* ScenarioRunner::launchOf(HostRun& host, const LaunchOrigin& origin, const Scenario& scenario) const {
  if (scenario.launch >= host.launches.size() || !isValid(host.launches[scenario.launch])) return nullptr;
  Launch& launch = host.launches[scenario.launch];
  if (scenario.blocks != Scenario::GridExtent::One) spreadOverGrid(plan_, origin, scenario.blocks, launch);
  return &launch;
}

const ScenarioRun* ScenarioRunner::run(const LaunchOrigin& origin, Scenario scenario) {
  // The scenarios before each repair of an index that no input moves.
  std::map<Pc, Scenario> beforeRepair;
  for (unsigned repairs = origin.only || origin.isExact ? limits::kRepairsPerScenario : 0;; ++repairs) {
    HostRun host = repairs == 0 ? repairHost(origin, scenario) : runHost(origin, scenario);
    Launch* selected = launchOf(host, origin, scenario);
    if (selected == nullptr) return nullptr;
    Launch& launch = *selected;
    const auto isRepeated = [&](const ScenarioRun& earlier) {
      return earlier.origin.brokenAssertion == origin.brokenAssertion && repeats(earlier, scenario, launch);
    };
    if (llvm::any_of(trials_, isRepeated)) return nullptr;

    RunOptions options = optionsFor(scenario, launch);
    options.brokenAssertion = origin.brokenAssertion;
    options.stopAtViolation = repairs < limits::kRepairsPerScenario;
    auto [run, seen] = runner_->run(plan_, {inputs_, scenario}, launch, options);
    trialWork_ += run.work * std::max<std::size_t>(launch.blocks.size(), 1);
    const auto needsRepair = [&](const FailedPrecondition& failure) {
      return !host.failures.empty() || isRepairable(failure, origin, scenario, launch);
    };
    if (options.stopAtViolation && !run.violations.empty()) {
      const FailedPrecondition& failure = run.violations.front();
      const Scenario before = scenario;
      const auto isSame = [&](const FailedAssertion& known) {
        return known.where == failure.where && known.origin.host == origin.host &&
               known.block == launch.shape();
      };
      if (!failure.bounds && llvm::none_of(failedAssertions_, isSame))
        failedAssertions_.push_back({failure.where, origin, scenario, launch.shape()});
      if (failure.bounds && isFixedOverrun(plan_, run, launch, failure.where))
        beforeRepair.emplace(failure.where, before);
      if (needsRepair(failure))
        search(scenario, inputs_,
               [&](const Scenario& attempt) { return probe(origin, attempt, failure.thread, {}); });
      if (scenario.values == before.values) repairs = limits::kRepairsPerScenario - 1;
      continue;
    }
    // Values that keep every thread from an access have only dodged its overrun.
    for (auto& [access, before] : beforeRepair) {
      if (run.coverage[access].threads == 0 && !run.cutShort && certainOverruns_.insert(access).second)
        return this->run(origin, std::move(before));
    }
    if (Scenario valid = scenario; !seen.hazards.empty() && host.failedGuard && passGuards(origin, valid))
      return this->run(origin, std::move(valid));
    Taint unmet = unmetIn(run.violations) | unmetIn(host.failures) | (host.failures.empty() ? 0 : kShape);
    if (searchExhausted() && llvm::any_of(run.violations, needsRepair)) unmet = kAssumed;
    ScenarioRun& trial =
        trials_.emplace_back(origin, std::move(scenario), std::move(launch), std::move(run), std::move(seen),
                             unmet, inputs_.all(), host.guessed, host.partial, host.failedGuard);
    if (origin.only) keepOnly(*origin.only, trial);
    return &trial;
  }
}

std::optional<ScenarioRun> ScenarioRunner::runAside(const LaunchOrigin& origin, const Scenario& scenario) {
  HostRun host = runHost(origin, scenario);
  Launch* launch = host.failures.empty() ? launchOf(host, origin, scenario) : nullptr;
  if (launch == nullptr) return std::nullopt;
  auto [run, seen] = runner_->run(plan_, {inputs_, scenario}, *launch, optionsFor(scenario, *launch));
  const Taint unmet = unmetIn(run.violations);
  return ScenarioRun{origin, scenario, std::move(*launch), std::move(run), std::move(seen), unmet};
}

const ScenarioRun* ScenarioRunner::pursue(const ScenarioRun& near, BranchGoal goal, Thread thread) {
  Scenario uneven = near.scenario;
  uneven.ragged = uneven.uneven = true;
  const auto attempt = [&](Scenario& scenario, llvm::ArrayRef<std::int64_t> thresholds) {
    const auto failures = search(
        scenario, inputs_, [&](const Scenario& next) { return probe(near.origin, next, thread, goal); },
        thresholds);
    return !searchExhausted() && llvm::none_of(failures, [&](const FailedPrecondition& failure) {
      return failure.where == goal.branch;
    });
  };
  // Also try uneven sizes: equal sizes may hide a remainder that no single change exposes.
  for (Scenario scenario : {near.scenario, uneven}) {
    if (attempt(scenario, {})) return run(near.origin, std::move(scenario));
  }
  // Try sizes above the host's cap on the grid, which make a grid-stride loop repeat.
  const std::vector<std::int64_t> thresholds = thresholdsOf(near.origin.host);
  Scenario large = near.scenario;
  return !thresholds.empty() && attempt(large, thresholds) ? run(near.origin, std::move(large)) : nullptr;
}

detect::ObservedRun ScenarioRunner::watchAgain(const ScenarioRun& trial, const ExecutionPlan& plan,
                                               Scenario::FlagSchedule signals) {
  Scenario scenario = trial.scenario;
  scenario.signals = signals;
  return detect::watchBlock(plan, {inputs_, scenario}, trial.launch, optionsFor(scenario, trial.launch));
}

Run ScenarioRunner::repeat(const ScenarioRun& trial, const ExecutionPlan& plan, Observer& observer,
                           std::optional<RunOptions::PoisonedRead> garbage) {
  return runBlock(
      plan, {inputs_, trial.scenario}, trial.launch,
      {.budget = limits::kStepsPerRun, .longLoop = limits::kLongLoopSteps, .garbage = std::move(garbage)},
      &observer);
}

void ScenarioRunner::trace(const Scenario& scenario, const Launch& launch, const ExecutionPlan& plan,
                           Observer& observer) {
  RunOptions options = optionsFor(scenario, launch);
  options.traced = true;
  runBlock(plan, {inputs_, scenario}, launch, options, &observer);
}

bool ScenarioRunner::lacksValues() const {
  return llvm::any_of(trials_, [](const ScenarioRun& trial) {
    return llvm::any_of(trial.seen.hazards, [](const auto& entry) { return entry.second.valuesUnknown; });
  });
}

}  // namespace smemlint::explore
