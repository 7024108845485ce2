#include <llvm/ADT/STLExtras.h>

#include "mechanism.h"

namespace smemlint::exec {
namespace {

/// The barrier of a cooperative launch, among the blocks that the run has.
class GridBarrier final : public Mechanism {
 public:
  explicit GridBarrier(State& state) : Mechanism(state), arrivals_(state.threadLayout.blocks) {}

  void arrive(const ir::Instr& instr) override {
    const auto step = instr.as<ir::GridStep>();
    for (const Thread thread : state.scheduler.running) {
      if (step != ir::GridStep::Wait && state.threadLayout.rankOf(thread) == 0)
        ++arrivals_[state.threadLayout.blockOf(thread)];
    }
    if (step != ir::GridStep::Arrive) state.scheduler.parkAll();
  }

  bool wake() override {
    const auto isHere = [&](const Group& group) {
      return state.plan.code[group.pc].op == ir::Op::GridBarrier;
    };
    if (!llvm::all_of(state.scheduler.waiting(), isHere)) return false;
    if (const std::optional<Fault> hang = findMissingBlock()) state.noteFault(*hang);
    resume(ir::Op::GridBarrier, [](const ir::Instr&, Thread) { return true; });
    state.order.beginEpoch();
    return true;
  }

 private:
  /// All threads that are left wait here, so a block that has arrived less often than another never will.
  [[nodiscard]] std::optional<Fault> findMissingBlock() const {
    const auto behind = static_cast<unsigned>(std::ranges::min_element(arrivals_) - arrivals_.begin());
    for (const Group& group : state.scheduler.waiting()) {
      for (const Thread thread : group.threads) {
        const std::int64_t round = arrivals_[state.threadLayout.blockOf(thread)];
        if (state.threadLayout.rankOf(thread) != 0 || round == arrivals_[behind]) continue;
        return Fault{.what = {ir::BarrierFault::Kind::MissingBlock, behind, round, arrivals_[behind]},
                     .first = {group.pc, thread}};
      }
    }
    return std::nullopt;
  }

  std::vector<std::int64_t> arrivals_;  ///< By block.
};

}  // namespace

std::unique_ptr<Mechanism> makeGridBarrier(State& state) { return std::make_unique<GridBarrier>(state); }

}  // namespace smemlint::exec
