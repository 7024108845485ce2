#include "campaign.h"

#include <fmt/format.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/SetVector.h>

#include "shapes.h"

namespace smemlint::scenarios {
namespace {

using namespace exec;

constexpr std::size_t kMaxHostPrograms = 4;
constexpr unsigned kMaxGoals = 24;
constexpr std::int64_t kTinySize = 4;

/// Powers of two for which most kernels are written, and sizes that leave a block part empty. The ragged ones
/// are multiples of 8, so that the divisions of vectorised code stay exact.
std::vector<Scenario> profiles() {
  return {{.size = 256},
          {.size = 2048, .flags = false, .lastBlock = true, .data = Scenario::Data::Wild, .seed = 1},
          {.size = 64, .seed = 2},
          {.size = 1000, .ragged = true, .lastBlock = true, .seed = 3},
          {.size = 24, .ragged = true, .lastBlock = true, .seed = 4}};
}

/// Whether host code merely passes on a shape that it was given, and so says nothing about it.
bool isUnsettled(const Launch& launch, const Scenario& scenario) {
  if ((launch.shapeTaint() & kGuess) != 0) return true;
  Taint others = launch.dynamicBytes.value_or(Word{}).taint;
  for (const Word& argument : launch.arguments) others |= argument.taint;
  const auto isBare = [&](Word extent) {
    return std::has_single_bit(extent.taint) && (extent.taint & others) == 0;
  };
  return (isBare(launch.block[0]) && launch.block[0].bits == scenario.size) ||
         (isBare(launch.block[0]) && isBare(launch.block[1]));
}

std::optional<Dim3> constantShape(const Plan& host) {
  Launch launch;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const ir::ValueInfo& extent = host.values[goalOf(host).args[ir::kBlock + axis]];
    if (!extent.constant) return std::nullopt;
    launch.block.at(axis).bits = extent.bits;
  }
  return launch.shape();
}

}  // namespace

bool Campaign::run(Until until) {
  until_ = until;
  addLaunches(subject_.launchers.outermost);
  if (result_.starts.empty()) addLaunches(subject_.launchers.innermost);
  runProfiles();
  if (trials_.all().empty()) {
    result_.starts.clear();
    add({.shape = subject_.kernel.fixedBlock ? subject_.kernel.fixedBlock : constantShape_});
    runProfiles();
  }
  for (const auto step : {&Campaign::reachTheRest, &Campaign::varyData, &Campaign::tryOtherShapes}) {
    if (!trials_.all().empty() && !abandoned()) (this->*step)();
  }
  return !abandoned();
}

void Campaign::addLaunches(llvm::ArrayRef<ir::Launchers::Lazy> programs) {
  if (programs.size() > kMaxHostPrograms)
    result_.ledger.add(ir::LedgerKind::Cutoff, {},
                       fmt::format("the scenarios follow {} of the {} functions that lead to its launches",
                                   kMaxHostPrograms, programs.size()));
  for (const auto& program : programs.take_front(kMaxHostPrograms)) {
    const ir::HostProgram& host = program();
    for (const auto [count, goal] :
         llvm::enumerate(subject_.hosts.goals(host, ir::Op::Launch, subject_.kernel.id))) {
      const std::size_t known = result_.starts.size();
      if (count < kMaxPlans) {
        const Plan& plan = subject_.hosts.plan(host, goal);
        add({&plan});
        if (!constantShape_) constantShape_ = constantShape(plan);
      }
      if (result_.starts.size() == known)
        result_.ledger.add(ir::LedgerKind::Cutoff, host.program.sites[host.program.code[goal].site].where,
                           "no scenario made this launch");
    }
  }
}

void Campaign::add(Source source) {
  Scenario scenario;
  std::vector<Launch> launches = trials_.launches(source, scenario);
  if (launches.empty()) return;
  const bool open = source.host == nullptr ? !source.shape : isUnsettled(launches.front(), scenario);
  if (open || (subject_.blockDim && launches.front().shapeTaint() != 0)) {
    assumeShape(source);
    scenario = {};
    launches = trials_.launches(source, scenario);
  }
  result_.starts.push_back({source, std::move(scenario), std::move(launches)});
}

void Campaign::assumeShape(Source& source) {
  source.shapeAssumed = !subject_.blockDim;
  if (result_.assumedShapes.empty() && !subject_.blockDim)
    result_.assumedShapes = assumeShapes(plan_, subject_.kernel.launchBounds, [&](Dim3 shape) {
      return trials_.fits({source.host, shape, true});
    });
  source.shape = subject_.blockDim ? *subject_.blockDim : result_.assumedShapes.front();
}

void Campaign::runProfiles() {
  for (Scenario profile : profiles()) {
    for (const Start& start : result_.starts) {
      profile.values = start.scenario.values;
      for (profile.launch = 0; profile.launch < start.launches.size(); ++profile.launch) {
        // Whatever it costs, a finding that rests on assumed values has to face other ordinary ones.
        const bool mustRefute = !profile.ragged && llvm::any_of(trials_.all(), [&](const Trial& trial) {
          return trial.source.host == start.source.host && !trial.seen.hazards.empty() &&
                 (trial.run.used & kInputs) != 0;
        });
        if (!abandoned() && (mustRefute || !trials_.exhausted())) trials_.run(start.source, profile);
      }
    }
  }
}

Coverage Campaign::coverage(Pc branch) const {
  Coverage all;
  for (const Trial& trial : trials_.all()) {
    const Coverage& seen = trial.run.coverage[branch];
    all.ways = {all.ways[0] || seen.ways[0], all.ways[1] || seen.ways[1]};
    all.taint |= seen.taint;
  }
  return all;
}

/// The ways out of branches that hide unreached code, and those that would give a loop its second iteration.
std::vector<Goal> Campaign::goals() const {
  llvm::SetVector<Goal, std::vector<Goal>, std::set<Goal>> found;
  for (const Pc target : result_.unreached()) {
    for (const Pc branch : plan_.controllers(target)) {
      const std::array<bool, 2> ways = coverage(branch).ways;
      if (ways[0] != ways[1] && !plan_.isPrecondition(branch)) found.insert({branch, ways[0]});
    }
  }
  for (Pc loop = 0; loop < plan_.code.size(); ++loop) {
    if (plan_.code[loop].op != ir::Op::Loop) continue;
    const auto body = llvm::seq(loop, plan_.structure.end(loop));
    if (llvm::none_of(body, [&](Pc pc) {
          return result_.isTarget(pc) && (writes(plan_.code[pc]) || isSync(plan_.code[pc].op));
        }))
      continue;
    const auto iterations = [&](const Trial& trial) {
      return trial.run.coverage[loop].iterations + (trial.run.coverage[loop].threads != 0 ? 1 : 0);
    };
    const Coverage& best = std::ranges::max_element(trials_.all(), {}, iterations)->run.coverage[loop];
    if (best.iterations < 2 && best.stay.branch != ir::kNoPc) found.insert(best.stay);
  }
  return found.takeVector();
}

bool Campaign::pursue(Goal goal) {
  const auto near = llvm::find_if(trials_.all(), [&](const Trial& trial) {
    const Coverage& branch = trial.run.coverage[goal.branch];
    return branch.threads != 0 && (branch.taint & (kInputs | kBlockIndex)) != 0;
  });
  if (near == trials_.all().end()) return false;
  const auto [first, last] = near->run.coverage[goal.branch].ends;
  const Trial& start = *near;
  return trials_.pursue(start, goal, first) != nullptr ||
         (first != last && trials_.pursue(start, goal, last) != nullptr);
}

void Campaign::reachTheRest() {
  // Sizes multiply, and a loop over their product may not end in time. And an input may be no size at all,
  // but a small count such as a radius.
  const Trial& first = trials_.all().front();
  const auto restsOnInputs = [](const auto& entry) {
    return entry.second.hazard.kind == facts::Hazard::Kind::Race && (entry.second.taint & kInputs) != 0;
  };
  if ((first.run.cutShort && !result_.unreached().empty()) ||
      llvm::any_of(first.seen.hazards, restsOnInputs)) {
    Scenario tiny = first.scenario;
    tiny.size = kTinySize;
    trials_.run(first.source, tiny);
  }
  std::set<Goal> tried;
  for (bool progress = true; progress && tried.size() < kMaxGoals && !trials_.exhausted();) {
    progress = llvm::any_of(goals(), [&](Goal goal) {
      return tried.size() < kMaxGoals && tried.insert(goal).second && pursue(goal);
    });
  }
}

/// Whether data decides on a barrier, and has so far always decided the same.
bool Campaign::hasOneSidedVote() const {
  return llvm::any_of(plan_.branches, [&](Pc branch) {
    const Coverage seen = coverage(branch);

    return seen.ways[0] != seen.ways[1] && (seen.taint & kThreadData) != 0 && plan_.decidesBarrier(branch);
  });
}

void Campaign::varyData() {
  using enum Scenario::Data;
  const auto busyness = [](const Trial& trial) {
    return llvm::count_if(trial.run.coverage, [](const Coverage& seen) { return seen.iterations > 1; }) *
           (trial.scenario.ragged ? 0 : 1);
  };
  const Trial& busiest = *std::ranges::max_element(trials_.all(), {}, busyness);
  Scenario scenario = busiest.scenario;
  scenario.seed = profiles().size();
  for (const Scenario::Data data : {Wild, Tame, Flat, Flat, Flat, Flat}) {
    ++scenario.seed;
    scenario.data = data;
    if (!trials_.exhausted() && (data == Flat ? hasOneSidedVote() : !result_.unreached().empty()))
      trials_.run(busiest.source, scenario);
  }
}

void Campaign::tryOtherShapes() {
  const std::size_t count = trials_.all().size();
  std::set<detect::Observations::Key> seen;
  for (std::size_t i = 0; i < count && !result_.assumedShapes.empty(); ++i) {
    const Trial& trial = trials_.all()[i];
    const std::size_t before = seen.size();
    for (const auto& [key, observation] : trial.seen.hazards) seen.insert(key);
    if (!trial.source.shapeAssumed || seen.size() == before) continue;
    for (const Dim3 shape : llvm::drop_begin(result_.assumedShapes))
      trials_.run({trial.source.host, shape, true}, trial.scenario);
  }
}

}  // namespace smemlint::scenarios
