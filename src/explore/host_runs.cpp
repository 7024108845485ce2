#include <bit>
#include <cmath>

#include "search.h"
#include "smemlint/ir/limits.h"

/// The part of ScenarioRunner that runs host code, and chooses inputs under which it makes a launch.
namespace smemlint::explore {
namespace {

using namespace exec;

constexpr std::uint64_t kPortableClusterSize = 8;
constexpr std::array<std::int64_t, 2> kSizesForBoxes{64, 2048};

/// Whether a failure is that of a test in the code, rather than of one of CUDA's limits.
bool isGuard(const FailedPrecondition& failure) { return failure.where != ir::kNoPc; }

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
                         {std::string("gridDim.") + "xyz"[axis]}, 2);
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

const ScenarioRunner::CachedHostRun& ScenarioRunner::runOnce(const ExecutionPlan& host, Scenario scenario) {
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
      for (Pc pc = 0; pc < host.code.size(); ++pc) {
        if (const auto* input = inputs_.withKey(run.coverage[pc].inputKey))
          known.inputKeys.emplace_back(pc, input->key);
      }
    });
    known.run.partial |= !keepDistinct(known.run.launches);
  }
  inputs_.replay(known.readings);
  return known;
}

ScenarioRunner::HostRun ScenarioRunner::runHost(const LaunchOrigin& origin, const Scenario& scenario) {
  HostRun result;
  if (origin.host != nullptr) {
    const CachedHostRun& known = runOnce(*origin.host, scenario);
    result = known.run;
    searchWork_ += known.work;
  } else {
    result.launches = {assumedLaunch(scenario)};
  }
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
    const CachedHostRun& attempt = runOnce(host, solved);
    const std::size_t known = usual.size();
    for (const auto& [pc, key] : attempt.inputKeys)
      usual.emplace(pc, launch::UsualInput{key, inputs_.withKey(key)->value});
    const bool isLaunched = !attempt.run.launches.empty() && llvm::none_of(attempt.run.failures, isGuard);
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

/// Solves for all guards of the host, even on a small budget, since a hazard behind a failed one is worth it.
/// A guard on no operand of the launch may still decide what the host has stored or copied.
bool ScenarioRunner::passGuards(const LaunchOrigin& origin, Scenario& scenario) {
  if (!effort_.full && !std::exchange(askedOverBudget_, true)) solutionsLeft_ = 1;
  const Scenario before = scenario;
  return !origin.only && solveHost(*origin.host, {}, scenario) && scenario != before;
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
    for (const auto& [pc, key] : runOnce(host, scenario).inputKeys)
      limited |= reads.contains(pc) ? inputs_.withKey(key)->bit : 0;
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

}  // namespace smemlint::explore
