#include "mechanism.h"

namespace smemlint::exec {
namespace {

/// __syncthreads() and its votes. As on the GPU, different calls pair up, and exited threads are not awaited.
class BlockBarrier final : public SyncMechanism {
 public:
  using SyncMechanism::SyncMechanism;

  void arrive(const Instr&) override { state.scheduler.parkAll(); }

  bool wake() override {
    if (state.layout.blocks == 1) return meet(0, state.scheduler.waiting());
    bool met = false;
    for (unsigned block = 0; block < state.layout.blocks; ++block) met |= meet(block, waitingIn(block));
    return met;
  }

 private:
  struct VoteCount {
    std::int64_t votes = 0;
    std::int64_t voters = 0;
    Taint taint = 0;

    [[nodiscard]] TaintedValue result(const Instr& barrier) const {
      const auto kind = barrier.as<ir::Vote>();
      const bool carried = kind == ir::Vote::All ? votes == voters : votes != 0;
      return {kind == ir::Vote::Count ? votes : std::int64_t{carried}, taint};
    }
  };

  [[nodiscard]] std::vector<ThreadGroup> waitingIn(unsigned block) const {
    std::vector<ThreadGroup> groups;
    for (ThreadGroup group : state.scheduler.waiting()) {
      std::erase_if(group.threads, [&](Thread thread) { return state.blockOf(thread) != block; });
      if (!group.threads.empty()) groups.push_back(std::move(group));
    }
    return groups;
  }

  /// Releases a block if all of `groups`, its live threads, are at a barrier.
  bool meet(unsigned block, llvm::ArrayRef<ThreadGroup> groups) {
    Scheduler& scheduler = state.scheduler;
    const auto isHere = [&](const ThreadGroup& group) { return state.opAt(group.pc) == Op::Barrier; };
    if (groups.empty() || !llvm::all_of(groups, isHere)) return false;
    state.emit(&Observer::onBarrierRelease,
               BarrierRelease{groups, scheduler.takeDepartures(block), scheduler.liveLanes()});
    const VoteCount count = countVotes(groups);
    scheduler.resumeBlock(block,
                          [&] { state.registers.assign(state.instr().result, count.result(state.instr())); });
    if (state.layout.blocks == 1)
      state.order.beginEpoch();
    else
      state.order.synchronize(state.layout.threadsOf(block));
    return true;
  }

  [[nodiscard]] VoteCount countVotes(llvm::ArrayRef<ThreadGroup> groups) const {
    VoteCount count;
    for (const ThreadGroup& group : groups) {
      const Instr& instr = state.plan.code[group.pc];
      if (instr.args.empty()) continue;
      const Operand predicate = state.operand(instr, 0);
      count.votes += llvm::count_if(group.threads, [&](Thread thread) { return predicate[thread] != 0; });
      count.voters += std::ssize(group.threads);
      count.taint |= state.taintOf(instr);
    }
    return count;
  }
};

}  // namespace

std::unique_ptr<SyncMechanism> makeBlockBarrier(State& state) {
  return std::make_unique<BlockBarrier>(state);
}

}  // namespace smemlint::exec
