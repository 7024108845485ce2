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

bool contradictsAssertions(const ProofSlice& slice, const LaunchCase& launch, Memo& answers,
                           ProofBudget& budget) try {
  const SymbolicRun paths(slice, launch, SymbolicExecutor::StrideHandling::Summarize, answers, budget);
  return checkSat(paths.terms(), paths.obligations().assumptions, answers, budget) ==
         Satisfiability::Impossible;
} catch (const ProofDeclined& obstacle) {
  return obstacle.failsPrecondition;
}

ir::StandaloneSlice sliceOf(const KernelContext& context, const KernelRuns& runs) {
  return standaloneSlice(context.kernel.program, context.slicer.pointsTo(),
                         context.slicer.kernel(*runs.plan->detail));
}

}  // namespace

void runBrokenAssertions(const KernelContext& context, KernelRuns& runs) {
  std::vector<FailedAssertion> suspects = runs.trials.failedAssertions();
  std::erase_if(suspects, [&](const FailedAssertion& assertion) {
    return assertion.origin.host == nullptr || assertion.origin.shapeAssumed || wasEverMet(runs, assertion);
  });
  if (suspects.empty()) return;
  const ir::StandaloneSlice code = sliceOf(context, runs);
  const ProofSlice slice(code);
  const LaunchInventory survey = surveyLaunches(context, runs);
  ProofBudget budget(limits::kReachSteps);
  std::set<std::pair<const ExecutionPlan*, Dim3>> asked;
  // The search meets a launch's assertions in turn, so the last is the one that it could not.
  for (FailedAssertion& assertion : llvm::reverse(suspects)) {
    if (!asked.emplace(assertion.origin.host, assertion.block).second) continue;
    std::vector<const LaunchCase*> cases;
    for (const auto [launch, host] : llvm::zip(survey.cases, survey.hosts)) {
      if (host == assertion.origin.host && launch.block == assertion.block) cases.push_back(&launch);
    }
    const auto isContradictory = [&](const LaunchCase* launch) {
      return contradictsAssertions(slice, *launch, context.runner->answers(), budget);
    };
    if (cases.empty() || !llvm::all_of(cases, isContradictory)) continue;
    assertion.origin.brokenAssertion = assertion.where;
    runs.trials.run(assertion.origin, assertion.scenario);
  }
}

void solveForUnreached(const KernelContext& context, KernelRuns& runs) {
  std::vector<Pc> targets = runs.unreached();
  std::erase_if(targets, [&](Pc target) { return !mayBeReachable(runs, target); });
  if (targets.empty()) return;
  const ir::StandaloneSlice code = sliceOf(context, runs);
  const ProofSlice slice(code);
  const LaunchInventory survey = surveyLaunches(context, runs);
  ProofBudget budget(limits::kReachSteps);
  try {
    // Larger blocks have threads for more of the code.
    for (const auto [launch, host] : llvm::zip(llvm::reverse(survey.cases), llvm::reverse(survey.hosts))) {
      SymbolicRun paths(slice, launch, SymbolicExecutor::StrideHandling::Summarize, context.runner->answers(),
                        budget);
      std::set<Term> tried;
      for (const Pc target : targets) {
        const auto known = paths.obligations().paths.find(target);
        if (known == paths.obligations().paths.end()) continue;
        for (const Term path : known->second) {
          if (runs.reached(target) || (paths.terms()[path].dependence & kOnUniform) == 0 ||
              !tried.insert(path).second)
            continue;
          std::vector<Term> conditions = paths.obligations().assumptions;
          conditions.push_back(path);
          std::optional<Counterexample> inputs = paths.solve(std::move(conditions), Scenario().size);
          if (!inputs) continue;
          inputs->detail = *runs.plan->detail;
          if (const auto found = scenarioFor(context, runs, *inputs, host))
            runs.trials.run(found->first, found->second);
          if (runs.trials.exhausted()) return;
        }
      }
      if (llvm::all_of(targets, [&](Pc target) { return runs.reached(target); })) return;
    }
  } catch (const ProofDeclined&) {
    // The ledger names what stays unreached.
    return;
  }
}

}  // namespace smemlint::explore
