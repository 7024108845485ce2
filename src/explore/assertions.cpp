#include "assertions.h"

#include "replay.h"
#include "smemlint/explore/survey.h"
#include "smemlint/explore/symbolic_run.h"
#include "smemlint/ir/limits.h"
#include "smemlint/symbolic/solver.h"

namespace smemlint::explore {
namespace {

using namespace symbolic;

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

}  // namespace smemlint::explore
