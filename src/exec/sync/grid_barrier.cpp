#include "mechanism.h"

namespace smemlint::exec {
namespace {

/// The barrier of a cooperative launch, among the blocks that the run has.
class GridBarrier final : public SyncMechanism {
 public:
  explicit GridBarrier(State& state) : SyncMechanism(state), arrivals_(state.layout.blocks) {}

  void arrive(const Instr& instr) override {
    const auto step = instr.as<ir::GridBarrierPhase>();
    for (const Thread thread : state.running()) {
      if (step != ir::GridBarrierPhase::Wait && state.rankOf(thread) == 0) ++arrivals_[state.blockOf(thread)];
    }
    if (step != ir::GridBarrierPhase::Arrive) state.scheduler.parkAll();
  }

  bool wake() override {
    const auto isHere = [&](const ThreadGroup& group) { return state.opAt(group.pc) == Op::GridBarrier; };
    if (!llvm::all_of(state.scheduler.waiting(), isHere)) return false;
    if (const std::optional<SyncFault> hang = findMissingBlock()) state.noteFault(*hang);
    resume(Op::GridBarrier);
    state.order.beginEpoch();
    return true;
  }

 private:
  /// Finds a block with fewer arrivals than another, which is a hang once all live threads wait here.
  [[nodiscard]] std::optional<SyncFault> findMissingBlock() const {
    const auto behind = static_cast<unsigned>(std::ranges::min_element(arrivals_) - arrivals_.begin());
    for (const ThreadGroup& group : state.scheduler.waiting()) {
      for (const Thread thread : group.threads) {
        const std::int64_t round = arrivals_[state.blockOf(thread)];
        if (state.rankOf(thread) != 0 || round == arrivals_[behind]) continue;
        return SyncFault{.what = {ir::BarrierFault::Kind::MissingBlock, behind, round, arrivals_[behind]},
                         .first = {group.pc, thread}};
      }
    }
    return std::nullopt;
  }

  std::vector<std::int64_t> arrivals_;  ///< The number of arrivals of each block.
};

}  // namespace

std::unique_ptr<SyncMechanism> makeGridBarrier(State& state) { return std::make_unique<GridBarrier>(state); }

}  // namespace smemlint::exec
