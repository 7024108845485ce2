#include <llvm/ADT/MapVector.h>

#include "mechanism.h"
#include "smemlint/ir/architecture.h"

namespace smemlint::exec {
namespace {

using ir::Op;

/// __syncwarp(). The lanes of a mask may come to different ones.
class WarpBarrier final : public Mechanism {
 public:
  explicit WarpBarrier(State& state) : Mechanism(state), masks_(state.crew.count()) {}

  void arrive(const ir::Instr& instr) override {
    Scheduler& scheduler = state.scheduler;
    const Operand masks = state.registers.operand(instr, 0);
    for (const Thread thread : scheduler.running) masks_[thread] = masks[thread];
    const LaneSets present = scheduler.lanesOf(scheduler.running);
    scheduler.park([&](Thread thread) { return lacksLanes(thread, present); });
    synchronize(scheduler.running);
  }

  bool wake() override {
    Threads waiting;
    for (const Group& group : state.scheduler.waiting()) {
      if (state.plan.code[group.pc].op == Op::WarpSync) llvm::append_range(waiting, group.threads);
    }
    const LaneSets present = state.scheduler.lanesOf(waiting);
    return synchronize(
        resume(Op::WarpSync, [&](const ir::Instr&, Thread thread) { return !lacksLanes(thread, present); }));
  }

  bool giveUp() override {
    return synchronize(resume(Op::WarpSync, [&](const ir::Instr& instr, Thread) {
      state.noteCutoff(Cutoff::AbandonedWait, state.plan.pcOf(instr));
      return true;
    }));
  }

 private:
  [[nodiscard]] bool lacksLanes(Thread thread, const LaneSets& present) const {
    const std::size_t warp = thread / kWarpSize;
    return (masks_[thread] & state.scheduler.liveLanes()[warp] & ~present[warp]) != 0;
  }

  /// Orders the lanes that gave the same mask. Returns whether there are any.
  bool synchronize(const Threads& threads) {
    llvm::SmallMapVector<std::pair<unsigned, std::uint32_t>, llvm::SmallVector<Thread, kWarpSize>, 8> sets;
    for (const Thread thread : threads) sets[{thread / kWarpSize, masks_[thread]}].push_back(thread);
    for (const auto& [key, members] : sets) state.order.synchronize(members);
    state.run.work += sets.size() * state.crew.count() / 4;
    return !threads.empty();
  }

  std::vector<std::uint32_t> masks_;  ///< The latest of each thread.
};

}  // namespace

std::unique_ptr<Mechanism> makeWarpBarrier(State& state) { return std::make_unique<WarpBarrier>(state); }

}  // namespace smemlint::exec
