#include "smemlint/explore/trials.h"

#include <cmath>

#include "grid_launch.h"
#include "search.h"
#include "smemlint/facts/wording.h"
#include "smemlint/ir/evaluate.h"
#include "smemlint/ir/limits.h"

namespace smemlint::explore {
namespace {

using namespace exec;

constexpr std::size_t kGridShare = 2;

constexpr std::uint64_t kPortableClusterSize = 8;
constexpr std::array<std::int64_t, 2> kSizesForBoxes{64, 2048};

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

/// Whether a failure is that of a test in the code, rather than of one of CUDA's limits.
bool isGuard(const FailedPrecondition& failure) { return failure.where != ir::kNoPc; }

/// The assumed values that fail an assertion or a guard.
Taint unmetIn(const Failures& failures) {
  Taint unmet = 0;
  for (const FailedPrecondition& failure : failures) unmet |= failure.bounds ? 0 : failure.taint & kAssumed;
  return unmet;
}

/// Counts an unreached launch as 32 failed preconditions, so that the input search prefers to reach it.
void addUnreachedPenalty(Failures& failures) { failures.resize(failures.size() + 32, {.distance = 1}); }

void keepOnly(facts::Hazard::Kind kind, ScenarioRun& trial) {
  trial.seen.hazards.remove_if(
      [&](const auto& entry) { return entry.second.hazard.kind != kind || trial.unmet != 0; });
  for (auto& [key, observation] : trial.seen.hazards) observation.guardedBySizeTest = true;
}

/// The largest constants that host code compares with or clamps to, in descending order.
std::vector<std::int64_t> thresholdsOf(const ExecutionPlan* host) {
  if (host == nullptr) return {};
  constexpr std::int64_t kSmallest = 64;
  constexpr std::size_t kMaxThresholds = 3;
  std::set<std::int64_t, std::greater<>> found;
  for (const ir::Instr& instr : host->code) {
    if ((instr.op != ir::Op::Min && instr.op != ir::Op::Lt && instr.op != ir::Op::Le) || isFloat(instr.type))
      continue;
    for (const ir::Value arg : instr.args) {
      const ir::ValueInfo& value = host->values[arg];
      const bool checksLaunch = value.type == ir::Type::U64 && value.bits == kMaxBlockSize;
      if (value.constant && value.bits >= kSmallest && value.bits < INT32_MAX && !checksLaunch)
        found.insert(value.bits);
    }
  }
  return {found.begin(),
          std::next(found.begin(), static_cast<std::ptrdiff_t>(std::min(found.size(), kMaxThresholds)))};
}

/// True if the host run skipped loop iterations in which the launch's dynamic size or arguments may differ.
bool leavesLaunchesOut(const ExecutionPlan& host, const Run& run, llvm::ArrayRef<std::uint32_t> parameters) {
  const ir::Instr& launch = launch::goalOf(host);
  Pc outermost = ir::kNoPc;
  bool isCut = false;
  for (Pc loop = host.structure.loopAround(host.pcOf(launch)); loop != ir::kNoPc;
       loop = host.structure.loopAround(loop)) {
    outermost = loop;
    isCut |= run.cutShort || llvm::is_contained(llvm::make_second_range(run.cutoffs), loop);
  }
  const auto varies = [&](std::size_t operand) {
    if (operand >= launch.args.size() || host.values[launch.args[operand]].constant) return false;
    const ir::Instr* definition = host.definition(launch.args[operand]);
    return definition == nullptr || host.pcOf(*definition) > outermost;
  };
  return isCut && (varies(ir::kDynamicBytes) || llvm::any_of(parameters, [&](std::uint32_t index) {
                     return varies(ir::kFirstArgument + index);
                   }));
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
  facts::LaunchDescription launchInfo{.block = launch.shape(), .blockAssumed = launch.shapeTaint() != 0};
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

/// Thins out the launches of a loop. Returns true if each dropped launch equals a kept one.
bool ScenarioRunner::keepDistinct(std::vector<Launch>& launches) const {
  if (launches.size() <= 1) return true;
  const auto sameShape = [](const Launch& a, const Launch& b) { return a.shape() == b.shape(); };
  const auto sameOperands = [&](const Launch& a, const Launch& b) {
    return sameShape(a, b) && a.cluster == b.cluster && a.dynamicBytes == b.dynamicBytes &&
           llvm::all_of(parameters_, [&](std::uint32_t index) {
             return index >= a.arguments.size() || a.arguments[index] == b.arguments[index];
           });
  };
  std::vector<Launch> kept;
  const auto keep = [&](auto&& candidates, auto same, std::size_t limit) {
    for (const Launch& launch : candidates) {
      if (kept.size() < limit &&
          llvm::none_of(kept, [&](const Launch& other) { return same(launch, other); }))
        kept.push_back(launch);
    }
  };
  keep(launches, sameShape, limits::kShapesPerOrigin);
  kept.push_back(launches.back());
  // Prefer late launches, since values that grow in a loop tend to break last.
  keep(llvm::reverse(launches), sameOperands, limits::kLaunchesPerOrigin);
  const bool keptAll = llvm::all_of(launches, [&](const Launch& launch) {
    return llvm::any_of(kept, [&](const Launch& other) { return sameOperands(launch, other); });
  });
  launches = std::move(kept);
  return keptAll;
}

Launch ScenarioRunner::assumedLaunch(const Scenario& scenario) {
  Launch launch;
  for (unsigned axis = 0; axis < 3; ++axis) {
    TaintedValue& blocks = launch.grid.at(axis);
    blocks = inputs_.get(scenario, InputTable::gridKey(axis), ir::Type::U32,
                         std::string("gridDim.") + "xyz"[axis], 2);
    const TaintedValue cluster =
        stated_.cluster ? TaintedValue{(*stated_.cluster)[axis]} : TaintedValue{1, kShape};
    blocks.bits = llvm::alignTo(std::max<std::int64_t>(blocks.bits, 1),
                                kernel_.fixedCluster ? (*kernel_.fixedCluster)[axis] : cluster.bits);
    if (stated_.grid) blocks = {(*stated_.grid)[axis]};
    launch.cluster.at(axis) = cluster;
  }
  if (stated_.dynamicBytes) launch.dynamicBytes = TaintedValue{*stated_.dynamicBytes};
  if (stated_.arguments.empty()) return launch;
  for (const ir::Param& param : kernel_.program.params) {
    const auto given = stated_.arguments.find(param.name);
    launch.arguments.push_back(given != stated_.arguments.end() ? TaintedValue{given->second}
                                                                : TaintedValue{0, kGuess});
    launch.argumentTypes.push_back(ir::Type::I64);
  }
  return launch;
}

/// Applies fixed block and cluster shapes to a launch, and adds a failure for each CUDA limit that it breaks.
void ScenarioRunner::checkLaunch(const LaunchOrigin& origin, Launch& launch, Failures& failures) const {
  const std::optional<Dim3> shape = kernel_.fixedBlock ? kernel_.fixedBlock : origin.shape;
  for (unsigned axis = 0; shape && axis < 3; ++axis)
    launch.block.at(axis) = {(*shape)[axis], origin.shapeAssumed ? kShape : 0};
  for (unsigned axis = 0; axis < 3; ++axis) {
    TaintedValue& cluster = launch.cluster.at(axis);
    if (kernel_.fixedCluster) cluster = {(*kernel_.fixedCluster)[axis]};
    if (origin.host != nullptr) launch.grid.at(axis).bits *= kernel_.gridUnit[axis];
    if (const TaintedValue blocks = launch.grid.at(axis); cluster.bits > 1 && blocks.bits % cluster.bits != 0)
      failures.push_back({.distance = static_cast<double>(cluster.bits - blocks.bits % cluster.bits),
                          .taint = blocks.taint});
  }
  if (const std::uint64_t threads = launch.shape().volume();
      kernel_.launchBounds != 0 && threads > kernel_.launchBounds)
    failures.push_back({.distance = static_cast<double>(threads - kernel_.launchBounds),
                        .taint = launch.shapeTaint(),
                        .comparisons = {{threads, kernel_.launchBounds}}});
  if (const std::uint64_t blocks = launch.clusterShape().volume();
      origin.host != nullptr && blocks > kPortableClusterSize && (launch.clusterTaint() & kInputs) != 0)
    failures.push_back(
        {.distance = static_cast<double>(blocks - kPortableClusterSize), .taint = launch.clusterTaint()});
  const TaintedValue bytes = launch.dynamicBytes.value_or(TaintedValue{});
  // Treat a huge or negative size as invalid: host code may use one to signal an oversized problem.
  const bool impossible = bytes.taint != 0 && static_cast<std::uint64_t>(bytes.bits) > kMoreThanAnyGpuHas;
  if (impossible && (bytes.taint & kGuess) == 0)
    failures.push_back({.distance = std::fabs(static_cast<double>(bytes.bits)), .taint = bytes.taint});
  if (impossible || (bytes.taint & kGuess) != 0) launch.dynamicBytes.reset();
}

/// Treats a TMA tensor map argument as constant if its tile shape is the same for other problem sizes. It
/// usually seems input-dependent only because of enclosing branches.
void ScenarioRunner::settleBoxes(const ExecutionPlan& host, Launch& launch) {
  for (const auto [index, argument] : llvm::enumerate(launch.arguments)) {
    if (argument.taint == 0 || argument.bits >> 32 != ir::kTensorMapMark) continue;
    const auto [others, added] = launchesOfOtherSizes_.try_emplace(&host);
    for (const std::int64_t size : added ? llvm::ArrayRef(kSizesForBoxes) : llvm::ArrayRef<std::int64_t>()) {
      const Scenario scenario{.size = size};
      llvm::append_range(
          others->second,
          exec::runHost(host, {inputs_, scenario}, kernel_.id, limits::kHostRunSteps).launches);
    }
    const auto agrees = [&](const Launch& other) { return other.arguments[index].bits == argument.bits; };
    if (others->second.size() >= kSizesForBoxes.size() && llvm::all_of(others->second, agrees))
      argument.taint = 0;
  }
}

ScenarioRunner::HostRun ScenarioRunner::runOnce(const ExecutionPlan& host, Scenario scenario) {
  scenario.launch = 0;
  const auto [entry, isNew] = hostRuns_.try_emplace({&host, scenario});
  CachedHostRun& known = entry->second;
  if (isNew) {
    known.readings = inputs_.record([&] {
      Run run = exec::runHost(host, {inputs_, scenario}, kernel_.id, limits::kHostRunSteps);
      known.run.partial = leavesLaunchesOut(host, run, parameters_);
      known.run.launches = std::move(run.launches);
      known.run.failedGuard = !run.violations.empty();
      known.run.failures = std::move(run.violations);
      known.run.guards = std::move(run.guards);
      known.work = run.work + host.code.size();
    });
    known.run.partial |= !keepDistinct(known.run.launches);
  }
  inputs_.replay(known.readings);
  searchWork_ += known.work;
  return known.run;
}

ScenarioRunner::HostRun ScenarioRunner::runHost(const LaunchOrigin& origin, const Scenario& scenario) {
  HostRun result =
      origin.host != nullptr ? runOnce(*origin.host, scenario) : HostRun{{assumedLaunch(scenario)}};
  Taint relevant = 0;
  for (Launch& launch : result.launches) {
    const Taint ofSize = launch.dynamicBytes.value_or(TaintedValue{}).taint;
    checkLaunch(origin, launch, result.failures);
    if (origin.host != nullptr) settleBoxes(*origin.host, launch);
    relevant |= launch.taint() | ((ofSize & kGuess) == 0 ? ofSize : 0);
  }
  // A guard that relates an input to a relevant one makes it relevant too.
  for (Taint before = 0; std::exchange(before, relevant) != relevant;) {
    for (const Taint guard : result.guards) relevant |= (guard & relevant) != 0 ? guard : 0;
  }
  if (result.launches.empty()) {
    addUnreachedPenalty(result.failures);
  } else {
    result.guessed = llvm::any_of(result.failures, [](const FailedPrecondition& failure) {
      return failure.where != ir::kNoPc && failure.taint == kGuess;
    });
    std::erase_if(result.failures, [&](const FailedPrecondition& failure) {
      return (failure.taint & relevant & kInputs) == 0;
    });
  }
  for (Launch& launch : result.launches) {
    for (TaintedValue& extent : launch.block)
      extent.taint &= origin.shapeChosen && result.failures.empty() ? kGuess : ~Taint{0};
  }
  return result;
}

ScenarioRunner::HostRun ScenarioRunner::repairHost(const LaunchOrigin& origin, Scenario& scenario) {
  HostRun run = runHost(origin, scenario);
  if (run.failures.empty()) return run;
  const bool missesLaunch = run.launches.empty() || llvm::any_of(run.failures, isGuard);
  if (origin.host != nullptr && missesLaunch && solveHost(*origin.host, {}, scenario)) {
    run = runHost(origin, scenario);
    if (run.failures.empty()) return run;
  }
  // The formula knows little of what loops and floats compute, nor of the kernel's own limits.
  if (!searchExhausted())
    search(scenario, inputs_, [&](const Scenario& attempt) {
      return searchExhausted() ? std::nullopt : std::optional(runHost(origin, attempt).failures);
    });
  return runHost(origin, scenario);
}

bool ScenarioRunner::solveHost(const ExecutionPlan& host, const launch::OperandValues& wanted,
                               Scenario& scenario) {
  // The inputs on a path are known only once a run has taken it.
  constexpr unsigned kRuns = 6;
  launch::LaunchFormula* formula = solutionsLeft_ != 0 ? hosts_.formula(host) : nullptr;
  if (formula == nullptr || unsolved_.contains({&host, wanted})) return false;
  --solutionsLeft_;
  launch::UsualInputs usual;
  Scenario solved = scenario;
  for (unsigned count = 0; count < kRuns; ++count) {
    const Run run = exec::runHost(host, {inputs_, solved}, kernel_.id, limits::kHostRunSteps);
    const std::size_t known = usual.size();
    for (Pc pc = 0; pc < host.code.size(); ++pc) {
      const InputTable::Input* input = inputs_.withKey(run.coverage[pc].inputKey);
      if (input != nullptr) usual.emplace(pc, launch::UsualInput{input->key, input->value});
    }
    const bool isLaunched = !run.launches.empty() && llvm::none_of(run.violations, isGuard);
    if (count != 0 && isLaunched && (wanted.empty() || usual.size() == known)) {
      scenario = std::move(solved);
      return true;
    }
    const auto solution = usual.size() != known
                              ? formula->solve(wanted, usual, runner_->answers(), effort_.solver)
                              : std::nullopt;
    if (!solution) break;
    solved = scenario;
    for (const auto& [pc, input] : usual) {
      if (solution->contains(pc) && solution->at(pc) != input.value)
        solved.values[input.key] = solution->at(pc);
    }
  }
  unsolved_.emplace(&host, wanted);
  return false;
}

bool ScenarioRunner::hostLimits(const LaunchOrigin& origin, const Scenario& scenario, const Launch& launch,
                                Taint inputs) {
  if (origin.host == nullptr || origin.shapeAssumed || hosts_.omitsGuards(*origin.host)) return false;
  const ExecutionPlan& host = *origin.host;
  const Taint ofShape = launch.shapeTaint();
  const Taint sizes =
      (inputs | ofShape) & kInputs & ~inputs_.taintOf(ir::Type::Ptr) & ~inputs_.taintOf(ir::Type::Bool);
  launch::LaunchFormula* formula = sizes != 0 ? hosts_.formula(host) : nullptr;
  if (formula == nullptr) return sizes == 0;
  Taint limited = 0;
  if (const std::set<Pc>& reads = formula->limitedInputs(); !reads.empty()) {
    const Run run = exec::runHost(host, {inputs_, scenario}, kernel_.id, limits::kHostRunSteps);
    for (const Pc pc : reads) {
      if (const InputTable::Input* input = inputs_.withKey(run.coverage[pc].inputKey)) limited |= input->bit;
    }
  }
  // That a block has at most 1,024 threads counts only if the host rounds or picks its size, since any other
  // caller has to know the kernel's limit anyway.
  if (!hosts_.shapes(host).lists(launch.shape()))
    limited &= ~ofShape;
  else if (std::has_single_bit(sizes & ofShape))
    limited |= ofShape;
  return (sizes & ~limited) == 0;
}

std::vector<Launch> ScenarioRunner::launches(const LaunchOrigin& origin, Scenario& scenario) {
  return repairHost(origin, scenario).launches;
}

bool ScenarioRunner::assumeWarpWideRows(const Launch& launch) {
  const TaintedValue width = launch.block[0];
  Taint candidates = width.taint & launch.block[1].taint & kInputs;
  for (const TaintedValue& argument : launch.arguments)
    candidates &= argument.bits == width.bits ? ~argument.taint : ~Taint{0};
  const auto input = llvm::find_if(inputs_.all(), [&](const InputTable::Input& each) {
    return (each.bit & candidates) != 0 && each.value == width.bits && !each.name.empty();
  });
  if (input == inputs_.all().end() || !inputs_.warpSized.insert(input->name).second) return false;
  hostRuns_.clear();
  return true;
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

std::optional<Scenario> ScenarioRunner::aimAt(const LaunchOrigin& origin, Dim3 shape) {
  const auto hasShape = [&](const Launch& launch) { return launch.shape() == shape; };
  Scenario scenario;
  const auto probe = [&](const Scenario& attempt) -> std::optional<Failures> {
    if (searchExhausted()) return std::nullopt;
    HostRun host = runHost({origin.host}, attempt);
    if (!host.launches.empty() && llvm::none_of(host.launches, hasShape))
      host.failures.push_back({.distance = 1,
                               .taint = host.launches.front().shapeTaint(),
                               .comparisons = {{host.launches.front().shape().volume(), shape.volume()}}});
    return host.failures;
  };
  if (search(scenario, inputs_, probe, thresholdsOf(origin.host)).empty()) return scenario;
  scenario = {};
  const bool isSolved = solveHost(*origin.host, symbolic::LaunchCase{shape}.operands(), scenario);
  return isSolved && llvm::any_of(runHost({origin.host}, scenario).launches, hasShape)
             ? std::optional(scenario)
             : std::nullopt;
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

/// Solves for all guards of the host, even on a small budget, since a hazard behind a failed one is worth it.
/// A guard on no operand of the launch may still decide what the host has stored or copied.
bool ScenarioRunner::passGuards(const LaunchOrigin& origin, Scenario& scenario) {
  if (!effort_.full && !std::exchange(askedOverBudget_, true)) solutionsLeft_ = 1;
  const Scenario before = scenario;
  return !origin.only && solveHost(*origin.host, {}, scenario) && scenario != before;
}

/// An overrun is a bug, and no reason to choose other sizes, if the host provides for these or no others
/// help.
bool ScenarioRunner::isRepairable(const FailedPrecondition& failure, const LaunchOrigin& origin,
                                  const Scenario& scenario, const Launch& launch) {
  return !failure.bounds ||
         (!certainOverruns_.contains(failure.where) && !hostLimits(origin, scenario, launch, failure.taint));
}

const ScenarioRun* ScenarioRunner::run(const LaunchOrigin& origin, Scenario scenario) {
  // The scenarios before each repair of an index that no input moves.
  std::map<Pc, Scenario> beforeRepair;
  for (unsigned repairs = origin.only || origin.isExact ? limits::kRepairsPerScenario : 0;; ++repairs) {
    HostRun host = repairs == 0 ? repairHost(origin, scenario) : runHost(origin, scenario);
    if (scenario.launch >= host.launches.size() || !isValid(host.launches[scenario.launch])) return nullptr;
    Launch& launch = host.launches[scenario.launch];
    if (scenario.blocks != Scenario::GridExtent::One) spreadOverGrid(plan_, origin, scenario.blocks, launch);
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
  if (!host.failures.empty() || scenario.launch >= host.launches.size() ||
      !isValid(host.launches[scenario.launch]))
    return std::nullopt;
  Launch& launch = host.launches[scenario.launch];
  if (scenario.blocks != Scenario::GridExtent::One) spreadOverGrid(plan_, origin, scenario.blocks, launch);
  auto [run, seen] = runner_->run(plan_, {inputs_, scenario}, launch, optionsFor(scenario, launch));
  const Taint unmet = unmetIn(run.violations);
  return ScenarioRun{origin, scenario, std::move(launch), std::move(run), std::move(seen), unmet};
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
  return runBlock(plan, {inputs_, trial.scenario}, trial.launch,
                  {.budget = limits::kStepsPerRun, .longLoop = limits::kLongLoopSteps, .garbage = garbage},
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
