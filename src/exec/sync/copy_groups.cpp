#include "mechanism.h"

namespace smemlint::exec {
namespace {

/// commit_group and wait_group, of cp.async and of bulk stores. Groups belong to the thread that starts the
/// copies.
class CopyGroups final : public Mechanism {
 public:
  using Mechanism::Mechanism;

  void arrive(const ir::Instr& instr) override {
    const auto transfer = instr.as<ir::Transfer>();
    std::vector<std::uint32_t>& committed = committed_[transfer];
    committed.resize(state.threadLayout.count());
    const Operand mayStay = state.registers.operand(instr, 0);
    for (const Thread thread : state.scheduler.running) {
      Operations::Queue& pending = state.operations.of(transfer, thread);
      if (instr.op == ir::Op::AsyncCommit)
        Operations::close(pending, ++committed[thread]);
      else
        state.complete(pending, committed[thread] - mayStay[thread], {thread, state.order.now()});
    }
  }

 private:
  std::map<ir::Transfer, std::vector<std::uint32_t>> committed_;
};

}  // namespace

std::unique_ptr<Mechanism> makeCopyGroups(State& state) { return std::make_unique<CopyGroups>(state); }

}  // namespace smemlint::exec
