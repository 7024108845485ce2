#include "smemlint/analysis/examine.h"

#include "bookkeeping.h"
#include "callers_memory.h"
#include "describe.h"
#include "smemlint/explore/judge.h"
#include "smemlint/explore/survey.h"
#include "smemlint/prove/prove.h"
#include "smemlint/prove/run_proof.h"

namespace smemlint::analysis {
namespace {

/// Whether a proof could stand, and no run has shown what it would deny.
bool deservesProof(const facts::KernelFacts& kernel) {
  return !kernel.ledger.has(ir::Effect::Skips) &&
         llvm::none_of(kernel.hazards, std::mem_fn(&facts::Hazard::contradictsProof));
}

/// A device function cannot know whether what it is given is shared, so its proof has to hold if it is.
void proveForSharedParameters(const explore::Survey& survey, std::uint64_t steps, Examination& result) {
  ir::Ledger& ledger = result.facts.ledger;
  const std::optional<ir::Program> function = withSharedParameters(result.facts.program());
  if (!function || !prove::prove(*function, ir::Slicer(*function), survey.cases, {.steps = steps}).holds)
    return;
  ledger.drop(ir::LedgerKind::CallersMemory);
  ledger.add(ir::LedgerKind::Premise, {},
             "all threads are taken to give it the same arguments, and arrays that do not overlap");
}

void prove(const explore::KernelContext& context, const explore::Exploration& runs, Examination& result) {
  facts::KernelFacts& facts = result.facts;
  const explore::Survey survey = surveyLaunches(context, runs);
  const bool thorough = runs.trials.effort().full;
  result.assumedShapes = survey.assumed;
  const std::uint64_t steps = prove::stepsFor(context.kernel.family.size, thorough);
  const bool byRuns = runs.plan->needsRunForProof();
  const prove::Options options{.steps = steps, .suspects = thorough};
  result.proof =
      byRuns ? prove::proveByRuns(context, runs, survey.cases)
             : prove::prove(context.kernel.program, context.slicer, survey.cases, options, context.memo);
  if (result.proof.holds && facts.ledger.has(ir::LedgerKind::CallersMemory))
    proveForSharedParameters(survey, steps, result);
  facts.ledger.add(survey.ledger);
  facts.ledger.add(result.proof.ledger);
  if (!result.proof.suspicion) return;
  const auto faultsIn = [&](explore::Exploration more, explore::InputOrigin inputs) {
    std::vector<facts::Hazard> hazards = explore::judge(
        context, facts.target, std::make_shared<explore::Exploration>(std::move(more)), inputs, facts.ledger);
    std::erase_if(hazards, std::not_fn(&facts::Hazard::contradictsProof));
    return hazards;
  };
  // The fault may lie in the iterations that the scenarios left out. Only a suspicion is worth their cost.
  if (std::optional<explore::Exploration> whole = runLoopsWhole(context, runs)) {
    std::vector<facts::Hazard> faults = faultsIn(std::move(*whole), explore::InputOrigin::Ordinary);
    // One run cannot show that a fault survives other values.
    std::erase_if(faults, [](const facts::Hazard& fault) { return !fault.launchInfo.values.empty(); });
    if (!faults.empty()) return llvm::append_range(facts.hazards, faults);
  }
  // A run for a proof keeps to the source's own launch, and differs from the scenarios only in its block.
  const std::vector<facts::Hazard> faults =
      faultsIn(replay(context, runs, *result.proof.suspicion),
               byRuns ? explore::InputOrigin::Ordinary : explore::InputOrigin::OfProver);
  if (byRuns) return llvm::append_range(facts.hazards, faults);
  // One assertion would rule out the others as well.
  if (!faults.empty()) result.counterexample = faults.front();
}

void examineBlock(const explore::KernelContext& context, const Task& task, Examination& result) {
  facts::KernelFacts& facts = result.facts;
  std::unique_ptr<exec::ExecutionPlan> plan = planOf(context, ir::Detail::Addresses);
  describeCode(*plan, facts);
  enterCode(context.slicer.pointsTo(), *plan, facts);
  for (const auto& [kind, where, message] : task.outerLedger) {
    if (facts.needsProof() || kind != ir::LedgerKind::UnfollowedLaunch)
      facts.ledger.add(kind, where, message);
  }
  if (!facts.needsProof()) {
    // A launch can ask for too much even of a kernel that uses none.
    if (!context.launchers.giveDynamicBytes) return;
    explore::Exploration unrun = seedLaunches(context, std::move(plan));
    return describeLaunches(context, unrun, facts);
  }

  const auto explored = std::make_shared<explore::Exploration>(explore::explore(context, std::move(plan)));
  explore::Exploration& runs = *explored;
  facts.hazards =
      explore::judge(context, task.target, explored, explore::InputOrigin::Ordinary, facts.ledger);
  describeRuns(context, runs, facts);
  enterRuns(context.kernel, runs, facts.ledger);
  enterHazards(facts, facts.ledger);
  if (task.profiles) facts.profile = std::make_shared<facts::Profile>(profile(runs.trials));
  if (task.proves && deservesProof(facts)) prove(context, runs, result);
}

void examineGrid(const explore::KernelContext& context, facts::KernelFacts& facts) {
  std::optional<explore::Exploration> runs = exploreGrid(context);
  if (!runs) return;
  const auto explored = std::make_shared<explore::Exploration>(std::move(*runs));
  llvm::append_range(facts.hazards, explore::judge(context, facts.target, explored,
                                                   explore::InputOrigin::Ordinary, facts.ledger));
  enterGridRuns(*explored, facts.ledger);
}

}  // namespace

Examination examine(const ir::Kernel& kernel, const ir::Launchers& launchers, const Task& task,
                    launch::HostCache& hosts, Memo* memo) {
  Examination result{.facts = {.kernel = kernel,
                               .target = task.target,
                               .sizeDoubt = explore::doubtSizes(kernel),
                               .codeDoubt = task.unknownMacro ? explore::doubtUnknownCode() : nullptr}};
  const ir::Slicer slicer(kernel.program);
  explore::KernelContext context{kernel, slicer, launchers, hosts, task.stated, memo};
  hosts.setKernel(slicer, kernel.program);
  examineBlock(context, task, result);
  // Which buffers the threads give a device function is not known.
  if (task.followsGlobal && !kernel.deviceFunction) examineGrid(context, result.facts);
  return result;
}

}  // namespace smemlint::analysis
