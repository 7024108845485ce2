#include "mechanism.h"

namespace smemlint::exec {
namespace {

using ir::Op;

/// bar.sync and bar.arrive with a number and a count of threads.
class NamedBarriers final : public Mechanism {
 public:
  using Mechanism::Mechanism;

  void arrive(const ir::Instr& instr) override {
    const Registers& registers = state.registers;
    std::map<std::int64_t, Threads> arrivals;
    for (const Thread thread : state.scheduler.running)
      arrivals[registers.operand(instr, 0)[thread]].push_back(thread);
    if (registers.operand(instr, 2)[0] != 0) state.scheduler.parkAll();
    for (const auto& [id, threads] : arrivals) {
      Round& round = rounds_[id];
      state.order.release(threads, round.clock);
      round.arrived += std::ssize(threads);
      if (round.arrived < registers.operand(instr, 1)[threads.front()]) continue;
      const auto waitsHere = [&](const ir::Instr& other, Thread thread) {
        return registers.operand(other, 0)[thread] == id;
      };
      state.order.acquire(resume(Op::NamedBarrier, waitsHere), round.clock);
      rounds_.erase(id);
    }
  }

  /// The threads that it lacks have left, or the assumed block is not the one that it was written for.
  bool giveUp() override {
    const Threads released = resume(Op::NamedBarrier, [&](const ir::Instr& instr, Thread) {
      state.noteCutoff(Cutoff::AbandonedWait, state.plan.pcOf(instr));
      return true;
    });
    if (released.empty()) return false;
    rounds_.clear();
    state.forgetHistory();
    return true;
  }

 private:
  struct Round {
    std::int64_t arrived = 0;
    Order::Clock clock;
  };

  std::map<std::int64_t, Round> rounds_;
};

}  // namespace

std::unique_ptr<Mechanism> makeNamedBarriers(State& state) { return std::make_unique<NamedBarriers>(state); }

}  // namespace smemlint::exec
