#include <llvm/ADT/STLExtras.h>

#include "mechanism.h"

namespace smemlint::exec {
namespace {

/// The barrier of a cooperative launch, among the blocks that the run has.
class GridBarrier final : public Mechanism {
 public:
  using Mechanism::Mechanism;

  void arrive(const ir::Instr& /*instr*/) override { state.scheduler.parkAll(); }

  bool wake() override {
    const auto isHere = [&](const Group& group) {
      return state.plan.code[group.pc].op == ir::Op::GridBarrier;
    };
    if (!llvm::all_of(state.scheduler.waiting(), isHere)) return false;
    resume(ir::Op::GridBarrier, [](const ir::Instr&, Thread) { return true; });
    state.order.beginEpoch();
    return true;
  }
};

}  // namespace

std::unique_ptr<Mechanism> makeGridBarrier(State& state) { return std::make_unique<GridBarrier>(state); }

}  // namespace smemlint::exec
