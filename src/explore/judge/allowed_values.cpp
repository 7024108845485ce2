#include "doubts.h"

namespace smemlint::explore {
namespace {

using namespace exec;

/// The inputs that host code keeps below some limit. That a block has at most 1,024 threads counts only if
/// the host rounds or picks its size, since any other caller has to know the kernel's limit anyway.
Taint limitedByHost(const KernelContext& context, ScenarioRunner& trials, const ScenarioRun& trial) {
  const ExecutionPlan& host = *trial.origin.host;
  launch::LaunchFormula* formula = context.hosts.formula(host);
  if (formula == nullptr) return 0;
  const Taint limited = trials.inputsReadAt(host, trial.scenario, formula->limitedInputs());
  const Taint ofShape = trial.launch.shapeTaint();
  return context.hosts.shapes(host).lists(trial.launch.shape()) ? limited | ofShape : limited & ~ofShape;
}

/// The inputs behind the arguments that the kernel clamps, as in `min(TILE, n - start)`.
Taint clampedByKernel(const ExecutionPlan& plan, const Launch& launch) {
  std::vector<Taint> sources(plan.values.size());
  Taint clamped = 0;
  for (const ir::Instr& instr : plan.code) {
    if (instr.op == ir::Op::Param && instr.index < launch.arguments.size())
      sources[instr.result] = launch.arguments[instr.index].taint;
    if (!isArithmetic(instr.op)) continue;
    for (const ir::Value operand : instr.args) sources[instr.result] |= sources[operand];
    if (instr.op == ir::Op::Min &&
        llvm::any_of(instr.args, [&](ir::Value arg) { return plan.values[arg].constant; }))
      clamped |= sources[instr.result];
  }
  return clamped;
}

/// The inputs that act as sizes: they end a loop, or decide which threads work.
Taint sizesOf(const ExecutionPlan& plan, const Run& run) {
  Taint sizes = 0;
  for (const Pc branch : plan.branches) {
    const InstrCoverage& test = run.coverage[branch];
    const Pc loop = plan.structure.loopAround(branch);
    if ((test.splitAt != 0 && (test.taint & kThreadData) == 0) ||
        (loop != ir::kNoPc && llvm::is_contained(plan.loop(loop).exits, branch)))
      sizes |= test.taint;
  }
  return sizes;
}

}  // namespace

bool hostAllows(const KernelContext& context, ScenarioRunner& trials, const HazardEvidence& evidence) {
  const ScenarioRun& trial = evidence.trial;
  const Observation& seen = evidence.seen;
  if (trial.origin.host == nullptr || trial.origin.shapeAssumed || trial.unmet != 0 ||
      seen.hazard.isGlobal() || evidence.inputs == InputOrigin::Degenerate ||
      context.hosts.omitsGuards(*trial.origin.host))
    return false;
  Taint sizes = evidence.taint;
  if (!isAboutSize(seen)) {
    // Any grid will do, and so will a word that the kernel loads: no caller keeps those in step with other
    // sizes.
    Taint passed = trial.launch.shapeTaint();
    for (const TaintedValue& argument : trial.launch.arguments) passed |= argument.taint;
    sizes = (seen.addresses | sizesOf(evidence.plan, trial.run)) & passed &
            ~clampedByKernel(evidence.plan, trial.launch);
  }
  sizes |= trial.launch.shapeTaint();
  Taint numbers = 0;
  for (const InputTable::Input& input : trial.inputs)
    numbers |= input.type != ir::Type::Ptr && input.type != ir::Type::Bool ? input.bit : 0;
  sizes &= numbers & kInputs;
  return sizes == 0 || (sizes & ~limitedByHost(context, trials, trial)) == 0;
}

}  // namespace smemlint::explore
