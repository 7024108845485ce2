#include "smemlint/scenarios/exploration.h"

#include "campaign.h"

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
  return std::make_unique<Plan>(subject.kernel.program, subject.slicer.pointsTo(),
                                subject.slicer.kernel(detail));
}

Exploration explore(const Subject& subject, std::unique_ptr<Plan> plan) {
  // Stored values are costly, and matter only once two writes clash.
  if (Exploration plain(subject.kernel, std::move(plan));
      Campaign(subject, plain).run(Campaign::Until::ValuesLack))
    return plain;
  Exploration withValues(subject.kernel, planOf(subject, ir::Detail::SharedValues));
  Campaign(subject, withValues).run(Campaign::Until::Done);
  return withValues;
}

std::optional<std::uint64_t> optInBytes(const Subject& subject, Trials& trials) {
  std::optional<std::uint64_t> most;
  for (const auto& program :
       llvm::concat<const ir::Launchers::Lazy>(subject.launchers.outermost, subject.launchers.innermost)) {
    for (const Pc goal : subject.hosts.goals(program(), ir::Op::OptIn, subject.kernel.id)) {
      Scenario scenario;
      const std::vector<Launch> requests = trials.launches({&subject.hosts.plan(program(), goal)}, scenario);
      if (requests.empty()) return UINT64_MAX;
      for (const Launch& request : requests) {
        if (!request.dynamicBytes || request.dynamicBytes->taint != 0) return UINT64_MAX;
        most = std::max<std::uint64_t>(most.value_or(0), request.dynamicBytes->bits);
      }
    }
    if (most) break;
  }
  return most;
}

}  // namespace smemlint::scenarios
