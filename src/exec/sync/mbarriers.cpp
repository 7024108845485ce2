#include "mechanism.h"

namespace smemlint::exec {
namespace {

using ir::Op;

/// Barriers in shared memory. Transaction counts are not kept: the copies that one tracks end with the next
/// wait that passes.
class Mbarriers final : public Mechanism {
 public:
  using Mechanism::Mechanism;

  void arrive(const ir::Instr& instr) override {
    if (instr.op == Op::MbarrierWait) return wait(instr);
    Registers& registers = state.registers;
    for (const Thread thread : state.scheduler.running) {
      const std::int64_t address = registers.operand(instr, 0)[thread];
      const std::int64_t count = registers.operand(instr, 1)[thread];
      Mbarrier& barrier = barriers_[address];
      registers.scratch[thread] = barrier.parity;
      if (instr.op == Op::MbarrierInit) {
        barrier = {.expected = count, .missing = count};
        continue;
      }
      if (instr.op == Op::AsyncArrive) track(address, thread);
      if (registers.operand(instr, 2)[thread] != 0) barrier.expected -= count;
      if (instr.op == Op::MbarrierArrive || count != 0) countArrival(barrier, thread, count);
    }
    registers.assignScratch(instr.result, 0);
  }

  bool wake() override {
    const auto passesAndAcquires = [&](const ir::Instr& instr, Thread thread) {
      return passes(instr, thread) && (acquire(instr, thread), true);
    };
    return !resume(Op::MbarrierWait, passesAndAcquires).empty();
  }

 private:
  struct Mbarrier {
    std::int64_t expected = 0;
    std::int64_t missing = 0;
    std::int64_t parity = 0;
    Threads arrivals;  ///< Not yet entered in `arriving`.
    Order::Clock arriving;
    Order::Clock completed;
  };

  void track(std::int64_t address, Thread thread) {
    Operations& operations = state.operations;
    operations.ofThread.resize(state.crew.count);
    for (const Operation& copy : std::exchange(operations.ofThread[thread], {}))
      operations.ofMbarrier[address].push_back({copy.access, state.order.now()});
  }

  /// Threads that arrive together are released as one, which spares a clock for each.
  void countArrival(Mbarrier& barrier, Thread thread, std::int64_t count) {
    barrier.arrivals.push_back(thread);
    barrier.missing -= count;
    const bool completes = barrier.missing <= 0;
    if (completes || thread == state.scheduler.running.back() ||
        !state.registers.operand(state.instr(), 0).isUniform())
      state.order.release(std::exchange(barrier.arrivals, {}), barrier.arriving);
    if (!completes) return;
    Order::join(barrier.completed, barrier.arriving);
    barrier.parity ^= 1;
    barrier.missing = barrier.expected;
  }

  void wait(const ir::Instr& instr) {
    Scheduler& scheduler = state.scheduler;
    const bool together = state.registers.agreed(state.registers.operand(instr, 0)).has_value();
    scheduler.park([&](Thread thread) { return !passes(instr, thread); });
    if (together && !scheduler.running.empty()) return acquire(instr, scheduler.running);
    for (const Thread thread : scheduler.running) acquire(instr, thread);
  }

  bool passes(const ir::Instr& instr, Thread thread) {
    const std::int64_t address = state.registers.operand(instr, 0)[thread];
    Mbarrier& barrier = barriers_[address];
    if (barrier.expected == 0) {
      state.noteCutoff(Cutoff::UnknownBarrier, state.plan.pcOf(instr));
      state.forgetHistory();
      return true;
    }
    if (barrier.parity == (state.registers.operand(instr, 1)[thread] & 1)) return false;
    barrier.completed.resize(state.crew.count);
    for (const Operation& copy : std::exchange(state.operations.ofMbarrier[address], {})) {
      state.emit(&Observer::onCompleted, copy.access, copy.handedOver);
      Order::Time& known = barrier.completed[copy.access.thread];
      known = std::max(known, copy.handedOver);
    }
    return true;
  }

  /// The threads have all passed the same barrier.
  void acquire(const ir::Instr& instr, llvm::ArrayRef<Thread> threads) {
    state.order.acquire(threads, barriers_[state.registers.operand(instr, 0)[threads.front()]].completed);
  }

  std::map<std::int64_t, Mbarrier> barriers_;
};

}  // namespace

std::unique_ptr<Mechanism> makeMbarriers(State& state) { return std::make_unique<Mbarriers>(state); }

}  // namespace smemlint::exec
