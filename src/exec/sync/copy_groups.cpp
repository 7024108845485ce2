#include "mechanism.h"

namespace smemlint::exec {
namespace {

/// The per-thread commit_group and wait_group of cp.async and bulk stores.
class CopyGroups final : public SyncMechanism {
 public:
  using SyncMechanism::SyncMechanism;

  void arrive(const Instr& instr) override {
    const auto transfer = instr.as<ir::AsyncKind>();
    std::vector<std::uint32_t>& committed = committed_[transfer];
    committed.resize(state.layout.count());
    const Operand mayStay = state.operand(instr, 0);
    for (const Thread thread : state.running()) {
      AsyncOps::Queue& pending = state.operations.of(transfer, thread);
      if (instr.op == Op::AsyncCommit)
        AsyncOps::close(pending, ++committed[thread]);
      else
        state.complete(pending, committed[thread] - mayStay[thread], {thread, state.order.now()});
    }
  }

 private:
  std::map<ir::AsyncKind, std::vector<std::uint32_t>> committed_;
};

}  // namespace

std::unique_ptr<SyncMechanism> makeCopyGroups(State& state) { return std::make_unique<CopyGroups>(state); }

}  // namespace smemlint::exec
