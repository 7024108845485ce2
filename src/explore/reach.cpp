#include "reach.h"

#include "replay.h"
#include "smemlint/explore/survey.h"
#include "smemlint/explore/symbolic_run.h"
#include "smemlint/ir/limits.h"

namespace smemlint::explore {
namespace {

using namespace symbolic;

/// Whether some input may have kept the runs from an instruction.
bool mayBeReachable(const KernelRuns& runs, Pc target) {
  return llvm::any_of(runs.trials.all(), [&](const ScenarioRun& trial) {
    return (trial.run.controlTaint(*runs.plan, target) & (exec::kInputs | exec::kBlockIndex)) != 0;
  });
}

}  // namespace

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
