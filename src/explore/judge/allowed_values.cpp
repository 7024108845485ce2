#include "doubts.h"

namespace smemlint::explore {
namespace {

using namespace exec;

/// The inputs that host code keeps below some limit. That a block has at most 1,024 threads counts only if
/// the host rounds or picks its size, since any other caller would have to know the kernel's limit anyway.
Taint limitedInputs(const KernelContext& context, ScenarioRunner& trials, const ScenarioRun& trial) {
  const ExecutionPlan& host = *trial.origin.host;
  launch::LaunchFormula* formula = context.hosts.formula(host);
  if (formula == nullptr) return 0;
  const Dim3 shape = trial.launch.shape();
  const bool isPicked =
      llvm::any_of(formula->alternatives(launch::kBlockOperands), [&](const launch::LaunchAlternative& each) {
        return llvm::is_contained(formula->shapesOf(each), shape);
      });
  const Taint limited = trials.inputsReadAt(host, trial.scenario, formula->limitedInputs());
  return isPicked ? limited | trial.launch.shapeTaint() : limited & ~trial.launch.shapeTaint();
}

}  // namespace

bool hostAllows(const KernelContext& context, ScenarioRunner& trials, const HazardEvidence& evidence) {
  const ScenarioRun& trial = evidence.trial;
  const Observation& seen = evidence.seen;
  if (trial.origin.host == nullptr || trial.origin.shapeAssumed || trial.unmet != 0 ||
      seen.hazard.isGlobal() || evidence.inputs == InputOrigin::ZeroOfProver)
    return false;
  Taint open = (isAboutSize(seen) ? evidence.taint : seen.addresses) & kInputs;
  // A word that the kernel loads, such as a length, is no size that callers keep in step with others.
  if (!isAboutSize(seen)) open &= trial.launch.taint();
  return open == 0 || (open & ~limitedInputs(context, trials, trial)) == 0;
}

}  // namespace smemlint::explore
