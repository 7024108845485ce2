#include "mechanism.h"

namespace smemlint::exec {
namespace {

/// cp.async.commit_group and wait_group. Groups belong to the thread that starts the copies.
class CopyGroups final : public Mechanism {
 public:
  explicit CopyGroups(State& state) : Mechanism(state), committed_(state.crew.count) {
    state.operations.ofThread.resize(state.crew.count);
  }

  void arrive(const ir::Instr& instr) override {
    const Operand mayStay = state.registers.operand(instr, 0);
    for (const Thread thread : state.scheduler.running)
      instr.op == ir::Op::AsyncCommit ? commit(thread) : wait(thread, mayStay[thread]);
  }

 private:
  void commit(Thread thread) {
    ++committed_[thread];
    std::deque<Operation>& pending = state.operations.ofThread[thread];
    for (auto copy = pending.rbegin(); copy != pending.rend() && !copy->group; ++copy)
      copy->group = committed_[thread];
  }

  void wait(Thread thread, std::int64_t mayStay) {
    std::deque<Operation>& pending = state.operations.ofThread[thread];
    for (;
         !pending.empty() && pending.front().group && *pending.front().group + mayStay <= committed_[thread];
         pending.pop_front())
      state.emit(&Observer::onCompleted, pending.front().access, state.order.now());
  }

  std::vector<std::uint32_t> committed_;
};

}  // namespace

std::unique_ptr<Mechanism> makeCopyGroups(State& state) { return std::make_unique<CopyGroups>(state); }

}  // namespace smemlint::exec
