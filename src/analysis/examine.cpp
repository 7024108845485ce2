#include "smemlint/analysis/examine.h"

#include "bookkeeping.h"
#include "callers_memory.h"
#include "describe.h"
#include "scenario_dump.h"
#include "smemlint/explore/judge.h"
#include "smemlint/explore/survey.h"
#include "smemlint/prove/prove.h"
#include "smemlint/prove/run_proof.h"

namespace smemlint::analysis {
namespace {

using explore::InputOrigin;
using explore::KernelRuns;
using facts::Hazard;

/// Whether the kernel is not skipped and no run has found a bug that rules out a proof.
bool deservesProof(const facts::KernelFacts& kernel) {
  return !kernel.ledger.has(ir::VerdictEffect::Skips) &&
         llvm::none_of(kernel.hazards, std::mem_fn(&Hazard::contradictsProof));
}

/// Proves a device function again with its pointer parameters in shared memory.
void proveForSharedParameters(const explore::LaunchInventory& survey, std::uint64_t steps,
                              KernelAnalysis& result) {
  ir::Ledger& ledger = result.facts.ledger;
  const std::optional<ir::Program> function = withSharedParameters(result.facts.program());
  if (!function || !prove::prove(*function, ir::Slicer(*function), survey.cases, {.steps = steps}).holds)
    return;
  ledger.drop(ir::LedgerKind::CallersMemory);
  ledger.add(ir::LedgerKind::Premise, {},
             "all threads are taken to give it the same arguments, and arrays that do not overlap");
}

void runCounterexamples(const explore::KernelContext& context, const KernelTask& task, const KernelRuns& runs,
                        const explore::LaunchInventory& survey, KernelAnalysis& result) {
  facts::KernelFacts& facts = result.facts;
  const auto faultsIn = [&](KernelRuns more, InputOrigin inputs) {
    if (task.dumpsScenarios) result.scenarios += dumpRuns(more, "counterexample");
    auto hazards = explore::judge(context, facts.target, std::make_shared<KernelRuns>(std::move(more)),
                                  inputs, facts.ledger);
    std::erase_if(hazards, std::not_fn(&Hazard::isCoveredByProof));
    return hazards;
  };
  // Rerun with every loop iteration, since the suspected bug may lie in a skipped one.
  if (std::optional<KernelRuns> whole = runLoopsWhole(context, runs)) {
    std::vector<Hazard> faults = faultsIn(std::move(*whole), InputOrigin::Ordinary);
    // Drop faults that depend on assumed inputs: this single run cannot show that they occur with others.
    std::erase_if(faults, [](const Hazard& fault) { return !fault.launchInfo.values.empty(); });
    if (!faults.empty()) return llvm::append_range(facts.hazards, faults);
  }
  for (const explore::Counterexample& counterexample : result.proof.counterexamples) {
    // A proof by runs takes its values from the source.
    const InputOrigin inputs = runs.plan->needsRunForProof() ? InputOrigin::Ordinary
                               : counterexample.isDegenerate ? InputOrigin::Degenerate
                                                             : InputOrigin::OfProver;
    for (Hazard& fault :
         faultsIn(replay(context, runs, counterexample, survey.hosts[counterexample.launch]), inputs)) {
      if (inputs == InputOrigin::Ordinary || !fault.isGuessed()) facts.hazards.push_back(std::move(fault));
      // Keep one of those that the source may not allow: an assert that excludes these inputs would remove
      // them all. That a caller could pass too few bytes is no news.
      else if (!result.counterexample && fault.kind != Hazard::Kind::BeyondLaunch)
        result.counterexample = std::move(fault);
    }
  }
}

void prove(const explore::KernelContext& context, const KernelTask& task, const KernelRuns& runs,
           KernelAnalysis& result) {
  facts::KernelFacts& facts = result.facts;
  const explore::LaunchInventory survey = surveyLaunches(context, runs);
  if (task.dumpsScenarios) result.scenarios += dumpCases(facts.program(), survey);
  const bool thorough = runs.trials.effort().full;
  result.assumedShapes = survey.assumed;
  // With a small budget the prover gives no counterexamples, so it is of use only if a proof can come of it.
  const auto isUnfollowed = [](const ir::Ledger& ledger) {
    return ledger.has(ir::LedgerKind::UnfollowedLaunch);
  };
  if (!thorough && (isUnfollowed(facts.ledger) || isUnfollowed(survey.ledger)))
    return facts.ledger.add(survey.ledger);
  const std::uint64_t steps = prove::stepsFor(context.kernel.family.size, thorough);
  const bool byRuns = runs.plan->needsRunForProof();
  const prove::ProverOptions options{.steps = steps, .suspects = thorough};
  result.proof =
      byRuns ? prove::proveByRuns(context, runs, survey.cases)
             : prove::prove(context.kernel.program, context.slicer, survey.cases, options, context.memo);
  // Runs see what terms cannot, such as the contents of a table.
  if (!byRuns && !result.proof.holds && prove::runsMaySuffice(runs, survey.cases)) {
    if (prove::Proof whole = prove::proveByRuns(context, runs, survey.cases); whole.holds)
      result.proof = std::move(whole);
  }
  if (result.proof.holds && facts.ledger.has(ir::LedgerKind::CallersMemory))
    proveForSharedParameters(survey, steps, result);
  facts.ledger.add(survey.ledger);
  facts.ledger.add(result.proof.ledger);
  if (!result.proof.counterexamples.empty()) runCounterexamples(context, task, runs, survey, result);
}

/// Whether no launch is in sight, or a hazard or an assumed block shape rests on a parameter of a launcher.
bool restsOnCallers(const KernelRuns& runs, const KernelAnalysis& result) {
  const bool hasFaults =
      result.counterexample ||
      llvm::any_of(result.facts.hazards, [](const Hazard& hazard) { return hazard.isCoveredByProof(); });
  return llvm::any_of(runs.trials.all(), [&](const explore::ScenarioRun& trial) {
    if (trial.origin.host == nullptr || trial.origin.shapeAssumed) return true;
    const exec::Taint deciding = (hasFaults ? trial.run.used : 0) |
                                 (hasFaults || !result.assumedShapes.empty() ? trial.launch.shapeTaint() : 0);
    return llvm::any_of(trial.inputs, [&](const exec::InputTable::Input& input) {
      const auto isNamed = [&](const ir::Param& parameter) { return parameter.name == input.name; };
      return (input.bit & deciding) != 0 && input.type != ir::Type::Ptr &&
             llvm::any_of(trial.origin.host->program.params, isNamed);
    });
  });
}

/// The data that the kernel's shared addresses and barriers rest on, or all if global memory is followed.
ir::WantedData wantedData(const explore::KernelContext& context, const exec::ExecutionPlan& plan,
                          const KernelTask& task) {
  std::set<ir::SiteId> loads;
  for (const ir::Instr& instr : plan.code) {
    if (instr.op == ir::Op::Load) loads.insert(instr.site);
  }
  return ir::WantedData::of(plan.program, context.slicer.pointsTo(), [&](const ir::Instr& load) {
    return task.followsGlobal || loads.contains(load.site);
  });
}

void examineBlock(const explore::KernelContext& context, const KernelTask& task, KernelAnalysis& result) {
  facts::KernelFacts& facts = result.facts;
  std::unique_ptr<exec::ExecutionPlan> plan = planOf(context, ir::SliceContents::Addresses);
  context.hosts.setKernel(context.kernel.id, *plan, wantedData(context, *plan, task));
  describeCode(*plan, facts);
  enterCode(context.slicer.pointsTo(), *plan, facts);
  for (const auto& [kind, where, message] : task.outerLedger) {
    if (facts.needsProof() || kind != ir::LedgerKind::UnfollowedLaunch)
      facts.ledger.add(kind, where, message);
  }
  if (!facts.needsProof()) {
    // A launch can request too much shared memory even if the kernel uses none.
    if (!context.launchers.giveDynamicBytes) return;
    KernelRuns unrun = seedLaunches(context, std::move(plan));
    return describeLaunches(context, unrun, facts);
  }

  const auto explored = std::make_shared<KernelRuns>(explore::explore(context, std::move(plan)));
  KernelRuns& runs = *explored;
  facts.hazards = explore::judge(context, task.target, explored, InputOrigin::Ordinary, facts.ledger);
  if (task.dumpsScenarios) result.scenarios += dumpRuns(runs, "run");
  describeRuns(context, runs, facts);
  enterRuns(runs, facts);
  enterHazards(facts, facts.ledger);
  if (task.profiles) facts.profile = std::make_shared<facts::AccessProfile>(profile(runs.trials));
  if (task.proves && deservesProof(facts)) prove(context, task, runs, result);
  result.restsOnCallers = restsOnCallers(runs, result);
}

void examineGrid(const explore::KernelContext& context, const KernelTask& task, KernelAnalysis& result) {
  facts::KernelFacts& facts = result.facts;
  std::optional<KernelRuns> runs = exploreGrid(context);
  if (!runs) return;
  if (task.dumpsScenarios) result.scenarios += dumpRuns(*runs, "grid run");
  const auto explored = std::make_shared<KernelRuns>(std::move(*runs));
  llvm::append_range(facts.hazards,
                     explore::judge(context, facts.target, explored, InputOrigin::Ordinary, facts.ledger));
  enterGridRuns(*explored, facts.ledger);
}

}  // namespace

KernelAnalysis examine(const ir::Kernel& kernel, const ir::KernelCallers& launchers, const KernelTask& task,
                       launch::HostSliceCache& hosts, Memo* memo) {
  KernelAnalysis result{.facts = {.kernel = kernel, .target = task.target}};
  result.facts.codeDoubts.addIf(task.unknownMacro.has_value(), facts::Doubt::UnknownCode);
  const ir::Slicer slicer(kernel.program);
  explore::KernelContext context{kernel, slicer, launchers, hosts, task.stated, memo};
  examineBlock(context, task, result);
  // Skip device functions, whose buffers are unknown.
  if (task.followsGlobal && !kernel.deviceFunction) examineGrid(context, task, result);
  return result;
}

}  // namespace smemlint::analysis
