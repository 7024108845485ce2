#include "evidence.h"

/// The hazards that the hardware tolerates, or that the author may intend.
namespace smemlint::explore {
namespace {

using Kind = facts::Hazard::Kind;
using enum facts::Doubt;

bool isBetweenTwoFunctions(const HazardEvidence& e) {
  const exec::DynamicBufferViews& views = e.trial.run.views;
  const auto declarationAt = [&](Pc pc) -> const ir::View& {
    return e.plan.program.views[views[views[views.at(pc)].root].view];
  };
  const ir::View& written = declarationAt(e.seen.first);
  const ir::View& read = declarationAt(e.seen.second);
  return !written.fileScope && !read.fileScope && written.frame != read.frame;
}

}  // namespace

facts::Doubts tolerancesOf(const HazardEvidence& e) {
  const facts::Hazard& hazard = e.seen.hazard;
  const bool othersHaveLeft = e.seen.second == ir::kNoPc;
  facts::Doubts doubts;
  switch (hazard.kind) {
    case Kind::Race:
      doubts.addIf(isContract(e.plan.code[e.seen.first]) || isContract(e.plan.code[e.seen.second]),
                   CollectiveContract);
      break;
    case Kind::EarlyExit: doubts.addIf(e.target.number >= 70, ExitCountsAsArrival); break;
    case Kind::Divergence:
      doubts.addIf(!othersHaveLeft && hazard.withinWarp, WholeWarps);
      doubts.addIf(othersHaveLeft && e.plan.code[e.seen.first].op == ir::Op::Barrier, RunsOffTheEnd);
      break;
    case Kind::AbsentSource: return facts::Doubts(AbsentLane);
    case Kind::GlobalRace:
    case Kind::GridRace:
      doubts.addIf(hazard.lack == facts::Hazard::MissingSync::Acquire, MissingAcquire);
      break;
    case Kind::Unfenced: doubts.addIf(hazard.first.action == ir::Action::Copy, CopiedOperand); break;
    case Kind::CrossRead:
      return facts::Doubts(isBetweenTwoFunctions(e) ? NamesInTwoFunctions : DeliberatePun);
    default: break;
  }
  return doubts;
}

}  // namespace smemlint::explore
