#include "mechanism.h"

namespace smemlint::exec {
namespace {

struct MechanismFactory {
  ir::Op op;
  std::unique_ptr<SyncMechanism> (*make)(State&);
};

constexpr std::array kFactories{
#define SYNC(Name, text, Class, flags) MechanismFactory{Op::Name, make##Class},
#include "smemlint/ir/ops.def"
};

}  // namespace

Threads SyncMechanism::resume(ir::Op op, llvm::function_ref<bool(const Instr&, Thread)> passes) {
  const ir::Code& code = state.plan.code;
  return state.scheduler.resume([&](Pc pc) { return code[pc].op == op; },
                                [&](Pc pc, Thread thread) { return !passes || passes(code[pc], thread); });
}

bool SyncMechanism::waitsForTeam(Pc pc) const {
  using enum ir::Op;
  const ir::Op op = state.opAt(pc);
  return has(op, ir::kNamesLanes) ||
         llvm::is_contained({Barrier, NamedBarrier, ClusterWait, WholeWarpgroup}, op);
}

void SyncMechanisms::arrive(const Instr& instr) {
  if (instr.op == Op::Barrier)
    llvm::for_each(llvm::make_second_range(made_), std::mem_fn(&SyncMechanism::beforeBlockBarrier));
  const auto make = std::ranges::find(kFactories, instr.op, &MechanismFactory::op)->make;
  std::unique_ptr<SyncMechanism>& mechanism =
      made_[std::ranges::find(kFactories, make, &MechanismFactory::make)->op];
  if (!mechanism) mechanism = make(state_);
  mechanism->arrive(instr);
}

bool SyncMechanisms::wake() {
  const auto all = llvm::make_second_range(made_);
  return llvm::any_of(all, std::mem_fn(&SyncMechanism::wake)) ||
         llvm::any_of(all, std::mem_fn(&SyncMechanism::wakeByAssumption)) ||
         llvm::any_of(all, std::mem_fn(&SyncMechanism::abandon));
}

void SyncMechanisms::finish() {
  llvm::for_each(llvm::make_second_range(made_), std::mem_fn(&SyncMechanism::finish));
}

void SyncMechanisms::explainStandstill() {
  const llvm::ArrayRef<ThreadGroup> waiting = state_.scheduler.waiting();
  std::vector<SyncFault> faults;
  for (const ThreadGroup& group : waiting) {
    for (const auto& [op, mechanism] : made_) {
      if (const std::optional<SyncFault> fault = mechanism->explain(group)) faults.push_back(*fault);
    }
  }
  if (faults.empty()) return;
  // Blame a barrier with no arrivals last, since its threads may be stuck at another.
  SyncFault cause = std::ranges::min(faults, {}, [](const SyncFault& fault) {
    using enum ir::BarrierFault::Kind;
    return std::tuple(fault.what.kind == MissingPeers, fault.what.kind != MissingBytes,
                      fault.what.given == 0);
  });
  const auto* other =
      llvm::find_if(waiting, [&](const ThreadGroup& group) { return group.pc != cause.first.pc; });
  if (other != waiting.end() && cause.second.pc == ir::kNoPc)
    cause.second = {other->pc, other->threads.front()};
  state_.noteFault(cause);
}

}  // namespace smemlint::exec
