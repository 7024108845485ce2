#include "smemlint/analysis/examine.h"

#include "bookkeeping.h"
#include "callers_memory.h"
#include "describe.h"
#include "smemlint/analysis/twins.h"
#include "smemlint/judge/judge.h"
#include "smemlint/prove/prove.h"
#include "smemlint/scenarios/run_proof.h"
#include "smemlint/scenarios/survey.h"

namespace smemlint::analysis {
namespace {

/// Whether a proof could stand, and no run has shown what it would deny.
bool deservesProof(const facts::KernelFacts& kernel) {
  return !kernel.ledger.has(ir::Effect::Skips) &&
         llvm::none_of(kernel.hazards, std::mem_fn(&facts::Hazard::contradictsProof));
}

/// A device function cannot know whether what it is given is shared, so its proof has to hold if it is.
void proveForSharedParameters(const scenarios::Survey& survey, std::uint64_t steps, Examination& result) {
  ir::Ledger& ledger = result.facts.ledger;
  const std::optional<ir::Program> function = withSharedParameters(result.facts.program());
  if (!function || !prove::prove(*function, ir::Slicer(*function), survey.cases, {.steps = steps}).holds)
    return;
  ledger.drop(ir::LedgerKind::CallersMemory);
  ledger.add(ir::LedgerKind::Premise, {},
             "all threads are taken to give it the same arguments, and arrays that do not overlap");
}

void prove(const scenarios::Subject& subject, const scenarios::Exploration& runs, Twins* twins,
           Examination& result) {
  facts::KernelFacts& facts = result.facts;
  const scenarios::Survey survey = surveyLaunches(subject, runs);
  const bool thorough = runs.trials.effort().full;
  result.assumedShapes = survey.assumed;
  const std::uint64_t steps = prove::stepsFor(subject.kernel.family.size, thorough);
  const bool byRuns = scenarios::needsRunForProof(*runs.plan);
  const prove::Options options{.steps = steps, .suspects = thorough};
  result.proof = byRuns ? proveByRuns(subject, runs, survey.cases)
                 : twins != nullptr
                     ? twins->prove(survey.cases, options)
                     : prove::prove(subject.kernel.program, subject.slicer, survey.cases, options);
  if (result.proof.holds && facts.ledger.has(ir::LedgerKind::CallersMemory))
    proveForSharedParameters(survey, steps, result);
  facts.ledger.add(survey.ledger);
  facts.ledger.add(result.proof.ledger);
  if (!result.proof.suspicion) return;
  const auto faultsIn = [&](scenarios::Exploration more, judge::Inputs inputs) {
    std::vector<facts::Hazard> hazards =
        judge::judge(subject, facts.target, std::make_shared<scenarios::Exploration>(std::move(more)), inputs,
                     facts.ledger);
    std::erase_if(hazards, std::not_fn(&facts::Hazard::contradictsProof));
    return hazards;
  };
  // The fault may lie in the iterations that the scenarios left out. Only a suspicion is worth their cost.
  if (std::optional<scenarios::Exploration> whole = runLoopsWhole(subject, runs)) {
    std::vector<facts::Hazard> faults = faultsIn(std::move(*whole), judge::Inputs::Ordinary);
    // One run cannot show that a fault survives other values.
    std::erase_if(faults, [](const facts::Hazard& fault) { return !fault.setting.values.empty(); });
    if (!faults.empty()) return llvm::append_range(facts.hazards, faults);
  }
  // A run for a proof keeps to the source's own launch, and differs from the scenarios only in its block.
  const std::vector<facts::Hazard> faults =
      faultsIn(replay(subject, runs, *result.proof.suspicion),
               byRuns ? judge::Inputs::Ordinary : judge::Inputs::OfProver);
  if (byRuns) return llvm::append_range(facts.hazards, faults);
  // One assertion would rule out the others as well.
  if (!faults.empty()) result.counterexample = faults.front();
}

void examineBlock(const scenarios::Subject& subject, const Task& task, Twins* twins, Examination& result) {
  facts::KernelFacts& facts = result.facts;
  std::unique_ptr<exec::Plan> plan = planOf(subject, ir::Detail::Addresses);
  describeCode(*plan, facts);
  enterCode(subject.slicer.pointsTo(), *plan, facts);
  for (const auto& [kind, where, message] : task.outerLedger) {
    if (facts.needsProof() || kind != ir::LedgerKind::UnfollowedLaunch)
      facts.ledger.add(kind, where, message);
  }
  if (!facts.needsProof()) {
    // A launch can ask for too much even of a kernel that uses none.
    if (!subject.launchers.giveDynamicBytes) return;
    scenarios::Exploration unrun = findStarts(subject, std::move(plan));
    return describeLaunches(subject, unrun, facts);
  }

  const auto explored = std::make_shared<scenarios::Exploration>(explore(subject, std::move(plan)));
  scenarios::Exploration& runs = *explored;
  facts.hazards = judge::judge(subject, task.target, explored, judge::Inputs::Ordinary, facts.ledger);
  describeRuns(subject, runs, facts);
  enterRuns(subject.kernel, runs, facts.ledger);
  enterHazards(facts, facts.ledger);
  if (task.profiles) facts.profile = std::make_shared<facts::Profile>(profile(runs.trials));
  if (task.proves && deservesProof(facts)) prove(subject, runs, twins, result);
}

void examineGrid(const scenarios::Subject& subject, facts::KernelFacts& facts) {
  std::optional<scenarios::Exploration> runs = exploreGrid(subject);
  if (!runs) return;
  const auto explored = std::make_shared<scenarios::Exploration>(std::move(*runs));
  llvm::append_range(facts.hazards,
                     judge::judge(subject, facts.target, explored, judge::Inputs::Ordinary, facts.ledger));
  enterGridRuns(*explored, facts.ledger);
}

}  // namespace

Examination examine(const ir::Kernel& kernel, const ir::Launchers& launchers, const Task& task,
                    scenarios::HostCache& hosts, Twins* twins) {
  Examination result{
      .facts = {.kernel = kernel, .target = task.target, .sizeDoubt = judge::doubtSizes(kernel)}};
  const ir::Slicer slicer(kernel.program);
  scenarios::Subject subject{kernel, slicer, launchers, hosts, task.stated};
  if (twins != nullptr) {
    twins->turnTo(kernel, slicer);
    subject.watch = std::bind_front(&Twins::watch, twins);
  }
  hosts.turnTo(slicer, kernel.program);
  examineBlock(subject, task, twins, result);
  // Which buffers the threads give a device function is not known.
  if (task.followsGlobal && !kernel.deviceFunction) examineGrid(subject, result.facts);
  return result;
}

}  // namespace smemlint::analysis
