#include "observers.h"

namespace smemlint::detect {
namespace {

using ir::Op;

class BarrierFaults final : public Detector {
 public:
  using Detector::Detector;

  void onFault(const RunState& runState, const exec::Fault& fault) override {
    // Code that is not modelled may do the missing part, also in another block.
    if (llvm::any_of(plan.code, [](const ir::Instr& instr) { return instr.op == Op::Opaque; })) return;
    const ir::Instr& instr = plan.code[fault.first.pc];
    const ir::Address& address = fault.address;
    const bool named = instr.op == Op::NamedBarrier;
    if (!instr.args.empty() && !named &&
        (address.space != ir::Space::Shared || address.object >= plan.program.shared.size()))
      return;
    // With no count it is a barrier of the block, which only a part has reached.
    const Kind kind = !fault.what.hangs() ? Kind::BarrierMisuse
                      : named && instr.as<ir::NamedBarrierKind>() == ir::NamedBarrierKind::WholeBlock
                          ? Kind::Divergence
                          : Kind::Deadlock;
    Observation& observation = seen.observe(kind, fault.first.pc, fault.second.pc).first;
    observation.hazard.first = {.thread = fault.first.thread,
                                .object = address.object,
                                .owner = fault.block,
                                .offset = address.offset};
    if (address.space == ir::Space::Shared) nameByOffset(runState, observation.hazard.first);
    observation.hazard.second = {.thread = fault.second.thread};
    observation.hazard.fault = fault.what;
    // Any branch may have kept a thread from its part.
    observation.taint = fault.taint | runState.run.conditionTaint;
    observation.addresses = fault.taint;
  }
};

}  // namespace

std::unique_ptr<Detector> watchBarrierFaults(const ExecutionPlan& plan, Observations& seen) {
  return std::make_unique<BarrierFaults>(plan, seen);
}

}  // namespace smemlint::detect
