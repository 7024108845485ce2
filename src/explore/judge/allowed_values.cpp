#include "evidence.h"

namespace smemlint::explore {
namespace {

using namespace exec;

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

bool hostAllows(ScenarioRunner& trials, const HazardEvidence& evidence) {
  const ScenarioRun& trial = evidence.trial;
  const Observation& seen = evidence.seen;
  if (trial.unmet != 0 || seen.hazard.isGlobal() || evidence.inputs == InputOrigin::Degenerate) return false;
  Taint sizes = evidence.taint;
  if (!isAboutSize(seen)) {
    // Any grid will do, and so will a word that the kernel loads: no caller keeps those in step with other
    // sizes.
    Taint passed = trial.launch.shapeTaint();
    for (const TaintedValue& argument : trial.launch.arguments) passed |= argument.taint;
    sizes = (seen.addresses | sizesOf(evidence.plan, trial.run)) & passed &
            ~clampedByKernel(evidence.plan, trial.launch);
  }
  return trials.hostLimits(trial.origin, trial.scenario, trial.launch, sizes);
}

}  // namespace smemlint::explore
