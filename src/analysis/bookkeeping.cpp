#include "bookkeeping.h"

#include <fmt/format.h>

namespace smemlint::analysis {
namespace {

using exec::ExecutionPlan;
using ir::LedgerKind;
using ir::Op;
using ir::Pc;
using ir::PointsTo;
using Kind = facts::Hazard::Kind;

constexpr std::string_view kForgotten = "a scenario forgot this access, since so many touch one word";
constexpr std::string_view kUnreached = "no scenario got here";

/// Whether a call gets only plain values, like a maths function.
bool takesOnlyValues(const PointsTo& pointsTo, const ir::Instr& call) {
  return !call.args.empty() &&
         llvm::all_of(call.args, [&](ir::Value arg) { return pointsTo.buffers(arg).empty(); });
}

/// Whether this is unmodelled library code, which makes the verdict Skipped only if a run reaches it.
bool isLibraryGap(const ExecutionPlan& plan, Pc pc) {
  return plan.code[pc].op == Op::Opaque && plan.site(pc).library && !isExternal(plan.code[pc]);
}

/// Ledger entries for addresses that points-to analysis cannot resolve.
ir::Ledger lostAddresses(const ir::Kernel& kernel, const PointsTo& pointsTo, bool usesShared) {
  const ir::Program& program = kernel.program;
  const bool splits =
      llvm::any_of(program.code, [&](const ir::Instr& instr) { return pointsTo.splitsSharedAddress(instr); });
  ir::Ledger ledger;
  for (const ir::Instr& access : program.code) {
    if (!isAccess(access.op)) continue;
    const ir::Site& site = program.sites[access.site];
    const PointsTo::Targets& targets = pointsTo.of(access.args[0]);
    const bool unplaced = targets.test(PointsTo::kSharedWindow) && !pointsTo.anyShared(targets);
    if (kernel.deviceFunction && (unplaced || (usesShared && !pointsTo.parameters(access.args[0]).empty())))
      ledger.add(LedgerKind::CallersMemory, site.where,
                 "this access goes to memory that a caller gives, and that may be shared");
    else if (unplaced)
      ledger.add(site.library ? LedgerKind::RoughModel : LedgerKind::UnreadCode, site.where,
                 "it is not known which shared variable this address is in");
    else if (splits && targets.empty())
      ledger.add(LedgerKind::RoughModel, site.where,
                 "this may be a shared address that was copied as bytes or as floats");
    if (carriesValue(access) && access.type != ir::Type::Ptr && pointsTo.touchesGlobal(access) &&
        !pointsTo.touchesShared(access) && pointsTo.anyShared(pointsTo.of(access.args.back())))
      ledger.add(LedgerKind::RoughModel, site.where,
                 "a shared address is stored as a number, and not followed from there");
  }
  return ledger;
}

std::string_view describe(exec::CutoffReason cutoff) {
  using enum exec::CutoffReason;
  switch (cutoff) {
    case OutOfSteps: return "a scenario ran out of steps here";
    case EndlessLoop: return "a scenario was cut short in this loop";
    case Standstill: return "a scenario ended with all its threads waiting";
    case UnknownJump: return "the scenarios end here";
    case ShortenedLoop: return "a scenario skipped the middle iterations of this loop";
    case AbandonedWait: return "a scenario went on although this wait did not end";
    case UnknownExtent:
      return "it is not known which bytes this moves, so a scenario followed the first at most";
    case AbsentPeer: return "a scenario lacked a block of the cluster that the kernel uses";
    case UnknownBarrier: break;
  }
  return "a scenario passed an mbarrier that it had not seen initialised";
}

/// A line counts as reached if any of its accesses was, since a library call has paths for every alignment.
void enterUnreached(const explore::KernelRuns& runs, facts::KernelFacts& facts) {
  const std::vector<Pc> unreached = runs.unreached();
  const auto placeOf = [&](Pc pc) -> const Location& { return facts.place(runs.plan->code[pc].site); };
  std::set<std::pair<std::string_view, std::uint32_t>> reachedLines;
  for (Pc pc = 0; !unreached.empty() && pc < runs.plan->code.size(); ++pc) {
    if (runs.isTarget(pc) && runs.reached(pc)) reachedLines.emplace(placeOf(pc).file, placeOf(pc).line);
  }
  for (const Pc pc : unreached) {
    if (reachedLines.contains({placeOf(pc).file, placeOf(pc).line}))
      facts.ledger.add(LedgerKind::Cutoff, placeOf(pc), "the scenarios ran only a part of this");
    else
      facts.ledger.add(LedgerKind::Unreached, placeOf(pc), std::string(kUnreached));
  }
}

}  // namespace

void enterCode(const PointsTo& pointsTo, const ExecutionPlan& plan, facts::KernelFacts& facts) {
  const ir::Kernel& kernel = facts.kernel;
  const ir::Program& program = kernel.program;
  ir::Ledger& ledger = facts.ledger;
  const ir::Ledger lost = lostAddresses(kernel, pointsTo, facts.usesShared);
  facts.usesShared |= lost.has(LedgerKind::RoughModel);
  const bool needsProof = facts.needsProof();
  // Launches that could not be analysed matter only if there is something to prove.
  for (const ir::LedgerEntry& entry : kernel.ledger.entries()) {
    if (needsProof || entry.kind != LedgerKind::UnfollowedLaunch)
      ledger.add(entry.kind, entry.where, entry.message);
  }
  for (const auto [pc, instr] : llvm::enumerate(plan.code)) {
    const Location& where = plan.site(pc).where;
    if (instr.op == Op::Opaque && !isExternal(instr) && !isLibraryGap(plan, pc)) {
      ledger.add(LedgerKind::UnreadCode, where, program.strings[instr.index]);
    } else if (needsProof && instr.op == Op::Unknown &&
               !llvm::is_contained({ir::UnknownKind::Data, ir::UnknownKind::Clock},
                                   instr.as<ir::UnknownKind>()) &&
               instr.site != 0) {
      ledger.add(LedgerKind::UnknownValue, where,
                 fmt::format("the value of '{}' is not modelled", program.strings[instr.index]));
    }
  }
  for (const ir::Instr& instr : program.code) {
    const Location& where = program.sites[instr.site].where;
    if (instr.op == Op::Caveat) ledger.add(instr.as<LedgerKind>(), where, program.strings[instr.index]);
    if (isExternal(instr) && !pointsTo.touchesShared(instr))
      ledger.add(takesOnlyValues(pointsTo, instr) ? LedgerKind::Premise : LedgerKind::UnseenFunction, where,
                 program.strings[instr.index] +
                     ", and is taken to leave shared memory alone and to hold no barrier");
  }
  ledger.add(lost);
}

void enterRuns(const explore::KernelRuns& runs, facts::KernelFacts& facts) {
  const ExecutionPlan& plan = *runs.plan;
  ir::Ledger& ledger = facts.ledger;
  const auto cutoff = [&](Pc pc, std::string_view message) {
    ledger.add(LedgerKind::Cutoff, plan.site(pc).where, std::string(message));
  };
  for (Pc pc = 0; pc < plan.code.size(); ++pc) {
    if (isLibraryGap(plan, pc))
      ledger.add(runs.reached(pc) ? LedgerKind::UnreadCode : LedgerKind::RoughModel, plan.site(pc).where,
                 plan.program.strings[plan.code[pc].index]);
  }
  if (runs.trials.all().empty())
    return ledger.add(LedgerKind::NoValidLaunch, {},
                      "no valid launch could be found or assumed; name a block shape with --block-dim");

  ledger.add(runs.ledger);
  for (const explore::ScenarioRun& trial : runs.trials.all()) {
    for (const auto& [kind, pc] : trial.run.cutoffs) cutoff(pc, describe(kind));
    for (const Pc pc : trial.seen.forgotten) cutoff(pc, kForgotten);
    for (const Pc pc : trial.seen.scatters) {
      if (llvm::none_of(trial.seen.hazards, [&](const auto& entry) { return entry.second.second == pc; }))
        cutoff(pc, "the indices that this store loads are taken to differ between threads");
    }
    if (trial.launchesLeftOut)
      ledger.add(LedgerKind::Cutoff, describeLaunch(trial.origin, trial.launch).launch,
                 "the scenarios followed only a part of the host's loops up to this launch");
    for (Pc pc = 0; pc < runs.plan->code.size(); ++pc) {
      if (trial.run.coverage[pc].wentOutOfBounds)
        cutoff(pc, "sample data put this index out of bounds, which true data are taken not to do");
    }
  }
  enterUnreached(runs, facts);
  if (!runs.trials.effort().full)
    ledger.add(LedgerKind::Cutoff, {},
               fmt::format("as one of {} instantiations, it got fewer scenarios", facts.kernel.family.size));
  else if (runs.trials.exhausted() || runs.trials.searchExhausted())
    ledger.add(LedgerKind::Cutoff, {}, "some scenarios were left out for want of steps");
}

void enterGridRuns(const explore::KernelRuns& runs, ir::Ledger& ledger) {
  const auto cutoff = [&](Pc pc, std::string_view message) {
    ledger.add(LedgerKind::Cutoff, runs.plan->site(pc).where, fmt::format("for global memory, {}", message));
  };
  std::size_t blocks = 1;
  for (const explore::ScenarioRun& trial : runs.trials.all()) {
    blocks = std::max(blocks, trial.launch.blocks.size());
    for (const auto& [kind, pc] : trial.run.cutoffs) cutoff(pc, describe(kind));
    for (const Pc pc : trial.seen.forgotten) cutoff(pc, kForgotten);
  }
  for (const Pc pc : runs.unreached()) cutoff(pc, kUnreached);
  const std::string extent = runs.plan->usesCluster ? "one cluster"
                             : blocks == 1          ? "one block"
                                                    : fmt::format("up to {} blocks", blocks);
  ledger.add(LedgerKind::Cutoff, {},
             runs.trials.all().empty()
                 ? "for global memory, no valid launch was found"
                 : fmt::format("races on global memory were looked for in runs of {}, and are not ruled out",
                               extent));
}

void enterHazards(const facts::KernelFacts& kernel, ir::Ledger& ledger) {
  for (const facts::Hazard& hazard : kernel.hazards) {
    const std::string_view obstacle = traitsOf(hazard.kind).obstacle;
    if (obstacle.empty() || (!hazard.contradictsProof() && hazard.isGuessed())) continue;
    ledger.add(LedgerKind::Obstacle,
               kernel.site((hazard.kind == Kind::Race ? hazard.second : hazard.first).site).where,
               fmt::format("a scenario showed {}", obstacle));
  }
}

}  // namespace smemlint::analysis
