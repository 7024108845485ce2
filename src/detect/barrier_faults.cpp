#include "observers.h"

namespace smemlint::detect {
namespace {

class BarrierFaultDetector final : public Detector {
 public:
  using Detector::Detector;

  void onFault(const RunState& state, const SyncFault& fault) override {
    // Unmodelled code may supply the missing arrival, even from another block.
    if (llvm::any_of(plan.code, [](const Instr& instr) { return instr.op == Op::Opaque; })) return;
    const Instr& instr = plan.code[fault.first.pc];
    const ir::Address& address = fault.address;
    const bool named = instr.op == Op::NamedBarrier;
    if (!instr.args.empty() && !named &&
        (address.space != ir::Space::Shared || address.object >= plan.program.shared.size()))
      return;
    // A hang at a named barrier with no count is barrier divergence.
    const Kind kind = !fault.what.hangs() ? Kind::BarrierMisuse
                      : named && instr.as<ir::NamedBarrierKind>() == ir::NamedBarrierKind::WholeBlock
                          ? Kind::Divergence
                          : Kind::Deadlock;
    Observation& observation = seen.observe(kind, fault.first.pc, fault.second.pc).first;
    observation.hazard.first = {.thread = fault.first.thread,
                                .object = address.object,
                                .owner = fault.block,
                                .offset = address.offset};
    if (address.space == ir::Space::Shared) nameByOffset(state, observation.hazard.first);
    observation.hazard.second = {.thread = fault.second.thread};
    observation.hazard.fault = fault.what;
    // Any branch may have kept a thread from arriving.
    observation.taint = fault.taint | state.run.conditionTaint;
    observation.addresses = fault.taint;
  }
};

}  // namespace

std::unique_ptr<Detector> watchBarrierFaults(const ExecutionPlan& plan, Observations& seen) {
  return std::make_unique<BarrierFaultDetector>(plan, seen);
}

}  // namespace smemlint::detect
