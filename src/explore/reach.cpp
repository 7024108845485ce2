#include "reach.h"

#include "replay.h"
#include "smemlint/explore/survey.h"
#include "smemlint/explore/symbolic_run.h"
#include "smemlint/ir/limits.h"
#include "smemlint/symbolic/solver.h"

namespace smemlint::explore {
namespace {

using namespace symbolic;

/// Whether some input may have kept the runs from an instruction.
bool mayBeReachable(const KernelRuns& runs, Pc target) {
  return llvm::any_of(runs.trials.all(), [&](const ScenarioRun& trial) {
    return (trial.run.controlTaint(*runs.plan, target) & (exec::kInputs | exec::kBlockIndex)) != 0;
  });
}

/// Whether some run of the same launch has got past an assertion.
bool wasEverMet(const KernelRuns& runs, const FailedAssertion& assertion) {
  return llvm::any_of(runs.trials.all(), [&](const ScenarioRun& trial) {
    return trial.origin.host == assertion.origin.host && trial.launch.shape() == assertion.block &&
           trial.unmet == 0 && trial.run.coverage[assertion.where].threads != 0;
  });
}

/// Questions about the paths of a kernel under each of its launches.
class PathSolver {
 public:
  PathSolver(const KernelContext& context, KernelRuns& runs)
      : context_(context),
        runs_(runs),
        code_(sliceOf(context, runs)),
        survey_(surveyLaunches(context, runs)) {}

  void runPastBroken(std::vector<FailedAssertion> suspects) {
    ProofBudget budget(limits::kReachSteps);
    std::set<std::pair<const ExecutionPlan*, Dim3>> asked;
    // The search meets a launch's assertions in turn, so the last is the one that it could not.
    for (FailedAssertion& assertion : llvm::reverse(suspects)) {
      if (!asked.emplace(assertion.origin.host, assertion.block).second) continue;
      std::vector<const LaunchCase*> cases;
      for (const auto [launch, host] : llvm::zip(survey_.cases, survey_.hosts)) {
        if (host == assertion.origin.host && launch.block == assertion.block) cases.push_back(&launch);
      }
      const auto isContradictory = [&](const LaunchCase* launch) {
        return contradictsAssertions(*launch, budget);
      };
      if (cases.empty() || !llvm::all_of(cases, isContradictory)) continue;
      assertion.origin.brokenAssertion = assertion.where;
      runs_.trials.run(assertion.origin, assertion.scenario);
    }
  }

  void runTo(llvm::ArrayRef<Pc> targets) try {
    ProofBudget budget(limits::kReachSteps);
    const auto isDone = [&] {
      return runs_.trials.exhausted() ||
             llvm::all_of(targets, [&](Pc target) { return runs_.reached(target); });
    };
    // Larger blocks have threads for more of the code.
    for (const auto [launch, host] : llvm::zip(llvm::reverse(survey_.cases), llvm::reverse(survey_.hosts))) {
      if (!isDone()) runTo(targets, launch, host, budget);
    }
  } catch (const ProofDeclined&) {
    // The ledger names what stays unreached.
    return;
  }

 private:
  SymbolicRun pathsOf(const LaunchCase& launch, ProofBudget& budget) {
    return {slice_, launch, SymbolicExecutor::StrideHandling::Summarize, context_.runner->answers(), budget};
  }

  bool contradictsAssertions(const LaunchCase& launch, ProofBudget& budget) try {
    const SymbolicRun paths = pathsOf(launch, budget);
    return checkSat(paths.terms(), paths.obligations().assumptions, context_.runner->answers(), budget) ==
           Satisfiability::Impossible;
  } catch (const ProofDeclined& obstacle) {
    return obstacle.failsPrecondition;
  }

  void runTo(llvm::ArrayRef<Pc> targets, const LaunchCase& launch, const ExecutionPlan* host,
             ProofBudget& budget) {
    SymbolicRun paths = pathsOf(launch, budget);
    std::set<Term> tried;
    for (const Pc target : targets) {
      const auto known = paths.obligations().paths.find(target);
      if (known == paths.obligations().paths.end()) continue;
      for (const Term path : known->second) {
        if (runs_.reached(target) || (paths.terms()[path].dependence & kOnUniform) == 0 ||
            !tried.insert(path).second)
          continue;
        std::vector<Term> conditions = paths.obligations().assumptions;
        conditions.push_back(path);
        std::optional<Counterexample> inputs = paths.solve(std::move(conditions), Scenario().size);
        if (!inputs) continue;
        inputs->detail = *runs_.plan->detail;
        if (const auto found = scenarioFor(context_, runs_, *inputs, host))
          runs_.trials.run(found->first, found->second);
        if (runs_.trials.exhausted()) return;
      }
    }
  }

  const KernelContext& context_;
  KernelRuns& runs_;
  ir::StandaloneSlice code_;
  ProofSlice slice_{code_};
  LaunchInventory survey_;
};

}  // namespace

void solveForTheRest(const KernelContext& context, KernelRuns& runs) {
  std::vector<FailedAssertion> suspects = runs.trials.failedAssertions();
  std::erase_if(suspects, [&](const FailedAssertion& assertion) {
    return assertion.origin.host == nullptr || assertion.origin.shapeAssumed || wasEverMet(runs, assertion);
  });
  std::vector<Pc> targets;
  if (runs.trials.effort().full && !runs.trials.exhausted()) targets = runs.unreached();
  std::erase_if(targets, [&](Pc target) { return !mayBeReachable(runs, target); });
  if (suspects.empty() && targets.empty()) return;
  PathSolver solver(context, runs);
  solver.runPastBroken(std::move(suspects));
  solver.runTo(targets);
}

}  // namespace smemlint::explore
