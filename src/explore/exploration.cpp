#include "smemlint/explore/exploration.h"

#include "seeds.h"

namespace smemlint::explore {

bool KernelRuns::reached(Pc pc) const {
  return llvm::any_of(trials.all(),
                      [&](const ScenarioRun& trial) { return trial.run.coverage[pc].threads != 0; });
}

std::vector<Pc> KernelRuns::unreached() const {
  std::vector<Pc> found;
  for (Pc pc = 0; pc < plan->code.size(); ++pc) {
    if (isTarget(pc) && !reached(pc)) found.push_back(pc);
  }
  return found;
}

std::unique_ptr<ExecutionPlan> planOf(const KernelContext& context, ir::SliceContents detail) {
  auto plan = std::make_unique<ExecutionPlan>(context.kernel.program, context.slicer.pointsTo(),
                                              context.slicer.kernel(detail));
  plan->detail = detail;
  return plan;
}

KernelRuns seedLaunches(const KernelContext& context, std::unique_ptr<ExecutionPlan> plan) {
  KernelRuns found(context, std::move(plan));
  LaunchFinder(context, found).addLaunches();
  return found;
}

std::optional<std::set<std::uint64_t>> optIns(const KernelContext& context, ScenarioRunner& trials) {
  if (context.kernel.ledger.has(ir::LedgerKind::UnfollowedLaunch)) return std::nullopt;
  std::set<std::uint64_t> limits;
  // Start from the outermost callers, which fix more values but may not reach the cudaFuncSetAttribute call.
  for (const auto* programs : {&context.launchers.outermost, &context.launchers.innermost}) {
    for (const ir::KernelCallers::Lazy& program : *programs) {
      if (!program().refusal.empty() ||
          !context.hosts.escapes(program(), context.kernel.id).entries().empty())
        return std::nullopt;
      for (const Pc goal : context.hosts.goals(program(), ir::Op::OptIn, context.kernel.id)) {
        Scenario scenario{.noArguments = true};
        const std::vector<Launch> requests =
            trials.launches({&context.hosts.plan(program(), goal)}, scenario);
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

}  // namespace smemlint::explore
