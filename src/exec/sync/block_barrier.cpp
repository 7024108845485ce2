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
    Scheduler& scheduler = state.scheduler;
    const auto isHere = [&](const Group& group) { return state.plan.code[group.pc].op == ir::Op::Barrier; };
    if (!llvm::all_of(scheduler.waiting(), isHere)) return false;
    state.emit(&Observer::onMeeting,
               Meeting{scheduler.waiting(), scheduler.takeDepartures(), scheduler.liveLanes()});
    const Poll poll = countVotes();
    scheduler.resumeAll([&] { state.registers.assign(state.instr().result, poll.result(state.instr())); });
    state.order.beginEpoch();
    return true;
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

  [[nodiscard]] Poll countVotes() const {
    Poll poll;
    for (const Group& group : state.scheduler.waiting()) {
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
