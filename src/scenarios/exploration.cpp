#include "smemlint/scenarios/exploration.h"

#include "campaign.h"
#include "starts.h"

namespace smemlint::scenarios {

bool Exploration::reached(Pc pc) const {
  return llvm::any_of(trials.all(), [&](const Trial& trial) { return trial.run.coverage[pc].threads != 0; });
}

std::vector<Pc> Exploration::unreached() const {
  std::vector<Pc> found;
  for (Pc pc = 0; pc < plan->code.size(); ++pc) {
    if (isTarget(pc) && !reached(pc)) found.push_back(pc);
  }
  return found;
}

std::unique_ptr<Plan> planOf(const Subject& subject, ir::Detail detail) {
  auto plan = std::make_unique<Plan>(subject.kernel.program, subject.slicer.pointsTo(),
                                     subject.slicer.kernel(detail));
  plan->detail = detail;
  return plan;
}

Exploration explore(const Subject& subject, std::unique_ptr<Plan> plan) {
  // Stored values are costly, and matter only once two writes clash.
  if (Exploration plain(subject, std::move(plan)); Campaign(subject, plain).run(Campaign::Until::ValuesLack))
    return plain;
  Exploration withValues(subject, planOf(subject, ir::Detail::SharedValues));
  Campaign(subject, withValues).run(Campaign::Until::Done);
  return withValues;
}

Exploration findStarts(const Subject& subject, std::unique_ptr<Plan> plan) {
  Exploration found(subject, std::move(plan));
  StartFinder(subject, found).addLaunches();
  return found;
}

std::optional<std::set<std::uint64_t>> optIns(const Subject& subject, Trials& trials) {
  if (subject.kernel.ledger.has(ir::LedgerKind::UnfollowedLaunch)) return std::nullopt;
  std::set<std::uint64_t> limits;
  // The outermost callers know most, but may not get as far.
  for (const auto* programs : {&subject.launchers.outermost, &subject.launchers.innermost}) {
    for (const ir::Launchers::Lazy& program : *programs) {
      if (!program().refusal.empty() ||
          !subject.hosts.escapes(program(), subject.kernel.id).entries().empty())
        return std::nullopt;
      for (const Pc goal : subject.hosts.goals(program(), ir::Op::OptIn, subject.kernel.id)) {
        Scenario scenario{.noArguments = true};
        const std::vector<Launch> requests =
            trials.launches({&subject.hosts.plan(program(), goal)}, scenario);
        if (requests.empty()) return std::nullopt;
        for (const Launch& request : requests) {
          if (!request.dynamicBytes || request.dynamicBytes->taint != 0) return std::nullopt;
          limits.insert(request.dynamicBytes->bits);
        }
      }
    }
    if (!limits.empty()) break;
  }
  return limits;
}

}  // namespace smemlint::scenarios
