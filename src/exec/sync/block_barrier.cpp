#include <llvm/ADT/STLExtras.h>

#include "mechanism.h"

namespace smemlint::exec {
namespace {

/// __syncthreads() and its votes. As on the GPU, threads at different ones meet, and it does not wait for
/// threads that have left.
class BlockBarrier final : public Mechanism {
 public:
  using Mechanism::Mechanism;

  void arrive(const ir::Instr& /*instr*/) override { state.scheduler.parkAll(); }

  bool wake() override {
    if (state.threadLayout.blocks == 1) return meet(0, state.scheduler.waiting());
    bool met = false;
    for (unsigned block = 0; block < state.threadLayout.blocks; ++block) met |= meet(block, waitingIn(block));
    return met;
  }

 private:
  struct Poll {
    std::int64_t votes = 0;
    std::int64_t voters = 0;
    Taint taint = 0;

    [[nodiscard]] Word result(const ir::Instr& barrier) const {
      const auto kind = barrier.as<ir::Vote>();
      const bool carried = kind == ir::Vote::All ? votes == voters : votes != 0;
      return {kind == ir::Vote::Count ? votes : std::int64_t{carried}, taint};
    }
  };

  [[nodiscard]] std::vector<Group> waitingIn(unsigned block) const {
    std::vector<Group> groups;
    for (Group group : state.scheduler.waiting()) {
      std::erase_if(group.threads,
                    [&](Thread thread) { return state.threadLayout.blockOf(thread) != block; });
      if (!group.threads.empty()) groups.push_back(std::move(group));
    }
    return groups;
  }

  /// `groups` are all the threads that the block has left.
  bool meet(unsigned block, llvm::ArrayRef<Group> groups) {
    Scheduler& scheduler = state.scheduler;
    const auto isHere = [&](const Group& group) { return state.plan.code[group.pc].op == ir::Op::Barrier; };
    if (groups.empty() || !llvm::all_of(groups, isHere)) return false;
    state.emit(&Observer::onBarrierRelease,
               BarrierRelease{groups, scheduler.takeDepartures(block), scheduler.liveLanes()});
    const Poll poll = countVotes(groups);
    scheduler.resumeBlock(block,
                          [&] { state.registers.assign(state.instr().result, poll.result(state.instr())); });
    if (state.threadLayout.blocks == 1)
      state.order.beginEpoch();
    else
      state.order.synchronize(state.threadLayout.threadsOf(block));
    return true;
  }

  [[nodiscard]] Poll countVotes(llvm::ArrayRef<Group> groups) const {
    Poll poll;
    for (const Group& group : groups) {
      const ir::Instr& instr = state.plan.code[group.pc];
      if (instr.args.empty()) continue;
      const Operand predicate = state.registers.operand(instr, 0);
      poll.votes += llvm::count_if(group.threads, [&](Thread thread) { return predicate[thread] != 0; });
      poll.voters += std::ssize(group.threads);
      poll.taint |= state.registers.taintOf(instr);
    }
    return poll;
  }
};

}  // namespace

std::unique_ptr<Mechanism> makeBlockBarrier(State& state) { return std::make_unique<BlockBarrier>(state); }

}  // namespace smemlint::exec
