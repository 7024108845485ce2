#include "smemlint/prove/run_proof.h"

#include <llvm/ADT/Sequence.h>

#include "smemlint/ir/dependence.h"
#include "smemlint/ir/limits.h"

namespace smemlint::prove {
namespace {

using namespace exec;
using namespace explore;
using ir::LedgerKind;
using ir::Op;

/// A proof by simulation may take this many times the steps allowed for bug finding.
constexpr std::uint64_t kBudgetFactor = 4;

struct Obstacle {
  Pc where = ir::kNoPc;
  std::string_view message;
};

std::string_view describe(ScheduleDependence chance) {
  switch (chance) {
    case ScheduleDependence::Atomic: return "the result of this atomic depends on timing";
    case ScheduleDependence::Exchange: return "it depends on timing which lanes take part here";
    case ScheduleDependence::Test: return "the result of this test depends on timing";
    case ScheduleDependence::EarlyWait: return "this wait might pass two phases too early";
    case ScheduleDependence::LateWait: return "the next phase might end before a thread gets to this wait";
    case ScheduleDependence::StrayBytes:
      return "the bytes of a copy might count for another phase of this mbarrier";
    case ScheduleDependence::Undefined: return "PTX might leave this use undefined";
    case ScheduleDependence::Unfinished: return "the block might exit before this operation has ended";
    case ScheduleDependence::WeakOrder: break;
  }
  return "this is relaxed, or its scope is too narrow, to order what the kernel relies on";
}

/// Finds a dependence on timing, or on an unknown outside `given`, that could make other executions differ.
std::optional<Obstacle> findOpenChoice(const ExecutionPlan& plan, const Run& run, Taint given) {
  for (Pc pc = 0; pc < plan.code.size(); ++pc) {
    const InstrCoverage& coverage = run.coverage[pc];
    const Taint open = coverage.taint & ~given;
    if (plan.code[pc].op == Op::Opaque && coverage.threads != 0)
      return Obstacle{pc, "a run cannot see into this code"};
    if (open != 0)
      return Obstacle{
          pc, (open & (kData | kGuess)) != 0
                  ? "this rests on data, so one run does not stand for all"
                  : "this rests on a value that the launch leaves open, so one run does not stand for all"};
  }
  return run.chance ? std::optional(Obstacle{run.chance->second, describe(run.chance->first)}) : std::nullopt;
}

class SimulationProver {
 public:
  SimulationProver(const KernelContext& context, const KernelRuns& runs)
      : runs_(runs),
        plan_(*runs.plan),
        unevenBarriers_(unevenGridBarriers(plan_.program, context.slicer.pointsTo())),
        stepsLeft_(runs.trials.effort().trials * kBudgetFactor) {}

  Proof prove(llvm::ArrayRef<LaunchCase> launches) {
    std::optional<Obstacle> obstacle =
        launches.empty() ? Obstacle{.message = "no valid launch is known"} : knownObstacle();
    for (const auto [index, given] : llvm::enumerate(launches)) {
      LaunchCase launch = given;
      current_ = index;
      launch.spec.reset();
      if (!plan_.usesCluster) launch.cluster.reset();
      if (!readsBuiltin(plan_, ir::Builtin::BlockIdx) && !readsBuiltin(plan_, ir::Builtin::GridDim))
        launch.grid.reset();
      if (obstacle || llvm::is_contained(proof_.launches, launch)) continue;
      obstacle = runGrid(launch);
      proof_.launches.push_back(std::move(launch));
    }
    if (obstacle) {
      proof_ = {.counterexamples = std::move(proof_.counterexamples)};
      proof_.ledger.add(LedgerKind::Obstacle,
                        obstacle->where != ir::kNoPc ? plan_.site(obstacle->where).where : Location{},
                        std::string(obstacle->message));
    }
    if (!obstacle) proof_.counterexamples.clear();
    proof_.holds = !obstacle;
    return std::move(proof_);
  }

 private:
  /// A dependence on data or timing seen in the first bug-finding run, which makes a proof run pointless.
  [[nodiscard]] std::optional<Obstacle> knownObstacle() const {
    const ScenarioRun& first = runs_.trials.all().front();
    return first.launch.taint() == 0 || first.origin.host == nullptr
               ? findOpenChoice(plan_, first.run, ~(kData | kGuess))
               : std::nullopt;
  }

  [[nodiscard]] Launch launchOf(const LaunchCase& given) const {
    Launch launch;
    const Dim3 cluster = given.cluster.value_or(Dim3{});
    for (unsigned axis = 0; axis < 3; ++axis) {
      launch.block.at(axis) = {given.block[axis]};
      launch.cluster.at(axis) = {cluster[axis]};
      launch.grid.at(axis) =
          given.grid ? TaintedValue{(*given.grid)[axis]} : TaintedValue{cluster[axis], kShape};
    }
    if (given.dynamicBytes) launch.dynamicBytes = {*given.dynamicBytes};
    launch.arguments.assign(plan_.program.params.size(), {0, kGuess});
    launch.argumentTypes.assign(plan_.program.params.size(), ir::Type::I64);
    for (const auto& [index, value] : given.arguments) launch.arguments[index] = {value};
    return launch;
  }

  std::optional<Obstacle> runGrid(const LaunchCase& given) {
    if (plan_.usesCluster && !given.cluster)
      return Obstacle{.message = "the size of its cluster is not known"};
    if (given.block.volume() > kMaxBlockSize) return Obstacle{.message = "no block has that many threads"};
    const Launch launch = launchOf(given);
    const Dim3 step = launch.clusterShape();
    const Dim3 grid = given.grid.value_or(step);
    if (step.volume() == 0 || grid.volume() == 0) return Obstacle{.message = "no valid launch is known"};
    const Dim3 clusters{llvm::divideCeil(grid.x, step.x), llvm::divideCeil(grid.y, step.y),
                        llvm::divideCeil(grid.z, step.z)};
    for (const std::uint64_t number : llvm::seq(clusters.volume())) {
      Scenario scenario;
      std::uint64_t rest = number;
      for (unsigned axis = 0; axis < 3; rest /= clusters[axis++])
        scenario.values[InputTable::blockKey(axis)] =
            static_cast<std::int64_t>(rest % clusters[axis] * step[axis]);
      const auto [run, seen] = runs_.trials.runner().run(plan_, {inputs_, scenario}, launch,
                                                         {.budget = stepsLeft_, .forProof = true});
      stepsLeft_ -= std::min(stepsLeft_, run.work);
      if (!seen.hazards.empty() || seen.unordered)
        proof_.counterexamples = {
            {current_, given.operands(), {run.blockIndex.x, run.blockIndex.y, run.blockIndex.z}}};
      if (auto obstacle = findOpenChoice(plan_, run, given.grid ? kBlockIndex : 0)) return obstacle;
      if (auto obstacle = findFlaw(run, seen)) return obstacle;
      if (!findOpenChoice(plan_, run, 0)) break;
      if (clusters.volume() > limits::kClustersRunForProof)
        return Obstacle{.message = "its blocks differ, and are too many to run them all"};
    }
    return std::nullopt;
  }

  std::optional<Obstacle> findFlaw(const Run& run, const detect::Observations& seen) {
    using Kind = facts::Hazard::Kind;
    for (const detect::Observation& observation : llvm::make_second_range(seen.hazards)) {
      if (observation.hazard.kind == Kind::EarlyExit)
        proof_.ledger.add(LedgerKind::Premise, plan_.site(observation.first).where,
                          "threads that have returned count as arrived at a barrier");
      if (observation.hazard.isCoveredByProof())
        return Obstacle{observation.first, "a whole run showed a fault here"};
    }
    for (Pc pc = 0; pc < plan_.code.size(); ++pc) {
      if (plan_.code[pc].op == Op::GridBarrier && run.coverage[pc].threads != 0 &&
          llvm::is_contained(unevenBarriers_, plan_.code[pc].site))
        return Obstacle{pc, ir::kUnevenGridBarrier};
    }
    if (seen.unordered)
      return Obstacle{seen.unordered->second, "this access might not be ordered after an earlier one"};
    if (!run.cutoffs.empty()) {
      const auto [cutoff, where] = *run.cutoffs.begin();
      return Obstacle{where, cutoff == CutoffReason::OutOfSteps ? "a whole run takes too many steps"
                                                                : "a run could not follow this exactly"};
    }
    return run.finished && run.onTrack ? std::nullopt
                                       : std::optional(Obstacle{.message = "a run did not get to the end"});
  }

  const KernelRuns& runs_;
  const ExecutionPlan& plan_;
  std::vector<ir::SiteId> unevenBarriers_;
  InputTable inputs_;
  std::uint64_t stepsLeft_;
  Proof proof_;
  std::size_t current_ = 0;  ///< The launch being proved.
};

}  // namespace

bool runsMaySuffice(const KernelRuns& runs, llvm::ArrayRef<LaunchCase> launches) {
  const auto metNoUnknown = [](const ScenarioRun& trial) {
    return (trial.run.used & ~(kShape | kBlockIndex)) == 0;
  };
  // A run cannot check an index against bytes that the host computes.
  const auto computesBytes = [](const LaunchCase& launch) {
    return launch.givesBytes() && !launch.dynamicBytes;
  };
  return llvm::all_of(runs.trials.all(), metNoUnknown) && llvm::none_of(launches, computesBytes);
}

Proof proveByRuns(const KernelContext& context, const KernelRuns& runs, llvm::ArrayRef<LaunchCase> launches) {
  return SimulationProver(context, runs).prove(launches);
}

}  // namespace smemlint::prove
