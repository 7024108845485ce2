#include "trials.h"

#include <cmath>

#include "search.h"
#include "smemlint/ir/evaluate.h"

namespace smemlint::explore {
namespace {

// In steps of one thread, of which a few hundred million take a second.
constexpr std::uint64_t kRunBudget = 60'000'000;
constexpr std::uint64_t kTrialsBudget = 80'000'000;
constexpr std::uint64_t kHostBudget = 2'000'000;
constexpr std::uint64_t kProbeBudget = 1'000'000;
constexpr std::uint64_t kSearchBudget = 20'000'000;

constexpr std::uint64_t kImpossibleBytes = 256 * kKiB;
constexpr unsigned kMaxRepairs = 4;
constexpr std::size_t kMaxLaunchesPerSource = 6;
constexpr std::uint64_t kGridKey = 0x67726964;

Taint taintOf(const Launch& launch) {
  Taint taint = launch.shapeTaint() | launch.dynamicBytes.value_or(Word{}).taint;
  for (const Word& word : launch.grid) taint |= word.taint;
  for (const Word& word : launch.arguments) taint |= word.taint;
  return taint;
}

bool isValid(const Launch& launch) {
  return llvm::all_of(launch.block,
                      [](Word extent) { return extent.bits > 0 && extent.bits <= kMaxBlockSize; }) &&
         launch.shape().volume() <= kMaxBlockSize;
}

/// What an argument can put right is no fault of the shape, unless all that it can do is keep every thread
/// away from a static array.
bool blamesShape(const Plan& plan, const Run& run, const Miss& miss) {
  if ((miss.taint & kInputs) == 0) return true;
  if (!miss.bounds || (run.coverage[miss.where].taint & kInputs) != 0) return false;
  const auto isDynamic = [&](std::uint32_t object) { return plan.program.shared[object].dynamic; };
  const auto guardsThreads = [&](Pc branch) {
    return (run.coverage[branch].taint & kShape) != 0 && (run.coverage[branch].taint & kInputs) != 0;
  };
  return llvm::none_of(plan.objects[miss.where], isDynamic) &&
         llvm::none_of(plan.controllers(miss.where), guardsThreads);
}

/// Of the launches that a loop makes: the first with each block shape, and the last.
void keepDistinct(std::vector<Launch>& launches) {
  std::vector<Launch> kept;
  for (const Launch& launch : launches) {
    const bool known =
        llvm::any_of(kept, [&](const Launch& other) { return other.shape() == launch.shape(); });
    if (&launch == &launches.back() || (!known && kept.size() < kMaxLaunchesPerSource))
      kept.push_back(launch);
  }
  launches = std::move(kept);
}

}  // namespace

Trials::Trials(const ir::Kernel& kernel, const Plan& plan, Thrift thrift)
    : kernel_(kernel),
      plan_(plan),
      trialsBudget_(kTrialsBudget / thrift.trials),
      searchBudget_(kSearchBudget / thrift.search),
      haste_(thrift.trials) {
  for (const ir::Instr& instr : plan.code) {
    for (const ir::Value arg :
         isComparison(instr.op) ? llvm::ArrayRef(instr.args) : llvm::ArrayRef<ir::Value>()) {
      const ir::ValueInfo& value = plan.values[arg];
      if (value.constant && value.bits != 0 && value.type != ir::Type::Ptr)
        inputs_.landmarks.push_back(ir::toDouble(value.type, value.bits));
    }
  }
}

Trials::HostRun Trials::runHost(const Source& source, const Scenario& scenario) {
  HostRun result;
  if (source.host != nullptr) {
    Run run = Machine(*source.host, inputs_, scenario, nullptr, {.budget = kHostBudget, .kernel = kernel_.id})
                  .run();
    searchWork_ += run.work + source.host->code.size();
    result = {std::move(run.launches), std::move(run.violations)};
    keepDistinct(result.launches);
  } else {
    Launch& launch = result.launches.emplace_back();
    for (unsigned axis = 0; axis < 3; ++axis) {
      launch.grid.at(axis) =
          inputs_.get(scenario, mix(kGridKey, axis), ir::Type::U32, std::string("gridDim.") + "xyz"[axis], 2);
      launch.grid.at(axis).bits = std::max<std::int64_t>(launch.grid.at(axis).bits, 1);
    }
  }
  Taint relevant = 0;
  for (Launch& launch : result.launches) {
    for (unsigned axis = 0; source.shape && axis < 3; ++axis)
      launch.block.at(axis) = {(*source.shape)[axis], source.shapeAssumed ? kShape : 0};
    if (const std::uint64_t threads = launch.shape().volume();
        kernel_.launchBounds != 0 && threads > kernel_.launchBounds)
      result.misses.push_back(
          {.distance = static_cast<double>(threads - kernel_.launchBounds), .taint = launch.shapeTaint()});
    if (launch.dynamicBytes && (launch.dynamicBytes->taint & kGuess) != 0) launch.dynamicBytes.reset();
    relevant |= taintOf(launch);
    // CUDA refuses such a size; host code may use a negative one to say that the problem is too large.
    if (launch.dynamicBytes && launch.dynamicBytes->taint != 0 &&
        static_cast<std::uint64_t>(launch.dynamicBytes->bits) > kImpossibleBytes) {
      result.misses.push_back({.distance = std::fabs(static_cast<double>(launch.dynamicBytes->bits)),
                               .taint = launch.dynamicBytes->taint});
      launch.dynamicBytes.reset();
    }
  }
  if (result.launches.empty()) {
    // Getting there at all matters more than any number of preconditions.
    result.misses.resize(result.misses.size() + 32, {.distance = 1});
  } else {
    std::erase_if(result.misses, [&](const Miss& miss) { return (miss.taint & relevant & kInputs) == 0; });
  }
  return result;
}

Trials::HostRun Trials::repairHost(const Source& source, Scenario& scenario) {
  HostRun run = runHost(source, scenario);
  if (run.misses.empty() || searchExhausted()) return run;
  search(scenario, inputs_, [&](const Scenario& attempt) {
    return searchExhausted() ? std::nullopt : std::optional(runHost(source, attempt).misses);
  });
  return runHost(source, scenario);
}

std::vector<Launch> Trials::launches(const Source& source, Scenario& scenario) {
  return repairHost(source, scenario).launches;
}

std::optional<std::vector<Miss>> Trials::probe(const Source& source, const Scenario& scenario, Thread thread,
                                               Goal goal) {
  if (searchExhausted()) return std::nullopt;
  HostRun host = runHost(source, scenario);
  if (scenario.launch >= host.launches.size() || !isValid(host.launches[scenario.launch])) {
    host.misses.resize(host.misses.size() + 32, {.distance = 1});
    return host.misses;
  }
  const Launch& launch = host.launches[scenario.launch];
  thread = std::min<Thread>(thread, launch.shape().volume() - 1);
  const Run run =
      Machine(plan_, inputs_, scenario, &launch, {.onlyThread = thread, .goal = goal, .budget = kProbeBudget})
          .run();
  searchWork_ += run.work + plan_.code.size();
  if (goal.branch != ir::kNoPc && run.goal.distance != 0) host.misses.insert(host.misses.begin(), run.goal);
  llvm::append_range(host.misses, run.violations);
  return host.misses;
}

bool Trials::fits(const Source& source) {
  Scenario scenario;
  const std::vector<Launch> made = launches(source, scenario);
  if (made.empty()) return false;
  const auto last = static_cast<Thread>(source.shape->volume() - 1);
  const auto lastLeader = static_cast<Thread>(last / kWarpSize * kWarpSize);
  return llvm::all_of(std::array{last, lastLeader}, [&](Thread thread) {
    const Run run =
        Machine(plan_, inputs_, scenario, &made.front(), {.onlyThread = thread, .budget = kProbeBudget})
            .run();
    return llvm::none_of(run.violations, [&](const Miss& miss) { return blamesShape(plan_, run, miss); });
  });
}

/// Whether the two differ in nothing that the earlier run depended on.
bool Trials::repeats(const Trial& earlier, const Scenario& scenario, const Launch& launch) const {
  const Taint used = earlier.run.used;
  const Scenario& before = earlier.scenario;
  if ((used & (kData | kGuess)) != 0 && before.seed != scenario.seed) return false;
  const bool sameInputs = before.size == scenario.size && before.uneven == scenario.uneven &&
                          before.flags == scenario.flags && before.values == scenario.values;
  if ((used & kInputs) != 0 && !sameInputs) return false;
  if ((used & kBlockIndex) != 0 &&
      (before.lastBlock != scenario.lastBlock || before.uneven != scenario.uneven ||
       (before.values != scenario.values) || (scenario.lastBlock && !sameInputs)))
    return false;

  const auto same = [](Word a, Word b) { return a.bits == b.bits; };
  const auto sameArgument = [&](Word a, Word b) {
    return a.bits == b.bits || ((a.taint & kInputs) != 0 && (a.taint & used & kInputs) == 0);
  };
  return earlier.launch.shape() == launch.shape() &&
         ((used & kBlockIndex) == 0 || std::ranges::equal(earlier.launch.grid, launch.grid, same)) &&
         same(earlier.launch.dynamicBytes.value_or(Word{-1}), launch.dynamicBytes.value_or(Word{-1})) &&
         std::ranges::equal(earlier.launch.arguments, launch.arguments, sameArgument);
}

const Trial* Trials::run(const Source& source, Scenario scenario) {
  for (unsigned repairs = 0;; ++repairs) {
    HostRun host = repairs == 0 ? repairHost(source, scenario) : runHost(source, scenario);
    if (scenario.launch >= host.launches.size() || !isValid(host.launches[scenario.launch])) return nullptr;
    Launch& launch = host.launches[scenario.launch];
    if (llvm::any_of(trials_, [&](const Trial& earlier) { return repeats(earlier, scenario, launch); }))
      return nullptr;

    Run run = Machine(plan_, inputs_, scenario, &launch,
                      {.budget = kRunBudget, .haste = haste_, .stopAtViolation = repairs < kMaxRepairs})
                  .run();
    trialWork_ += run.work;
    if (repairs < kMaxRepairs && !run.violations.empty()) {
      const Scenario before = scenario;
      search(scenario, inputs_, [&](const Scenario& attempt) {
        return probe(source, attempt, run.violations.front().thread, {});
      });
      if (scenario.values == before.values) repairs = kMaxRepairs - 1;
      continue;
    }
    Trial& trial = trials_.emplace_back(source, std::move(scenario), std::move(launch), std::move(run), 0,
                                        inputs_.all());
    for (const Miss& miss : llvm::concat<const Miss>(host.misses, trial.run.violations)) {
      if (!miss.bounds) trial.doubted |= miss.taint & kAssumed;
    }
    if (!host.misses.empty()) trial.doubted |= kShape;
    if (searchExhausted() && !trial.run.violations.empty()) trial.doubted = kAssumed;
    return &trial;
  }
}

const Trial* Trials::pursue(const Trial& near, Goal goal, Thread thread) {
  Scenario uneven = near.scenario;
  uneven.ragged = uneven.uneven = true;
  // Equal sizes in the first block may hide a remainder, which no change of one input brings out.
  for (Scenario scenario : {near.scenario, uneven}) {
    const auto misses = search(scenario, inputs_, [&](const Scenario& attempt) {
      return probe(near.source, attempt, thread, goal);
    });
    const auto isGoal = [&](const Miss& miss) { return miss.where == goal.branch; };
    if (!searchExhausted() && llvm::none_of(misses, isGoal)) return run(near.source, std::move(scenario));
  }
  return nullptr;
}

std::uint64_t Trials::replay(const Trial& trial, const Plan& plan, ir::SiteId garbageSite, double garbage) {
  const Machine::Options options{.budget = kRunBudget, .garbageSite = garbageSite, .garbage = garbage};
  return Machine(plan, inputs_, trial.scenario, &trial.launch, options).run().results;
}

void Trials::watch(const Trial& trial, Observer& observer) {
  Machine(plan_, inputs_, trial.scenario, &trial.launch, {.budget = kRunBudget, .observer = &observer}).run();
}

}  // namespace smemlint::explore
