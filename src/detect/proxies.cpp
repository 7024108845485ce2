#include "observers.h"

namespace smemlint::detect {
namespace {

using exec::Order;

/// Finds ordinary stores that an access through the async proxy follows with no fence.proxy.async between.
/// The fence may be the writer's, before the two threads meet, or the other's after that.
class Proxies final : public Detector {
 public:
  Proxies(const ExecutionPlan& plan, Observations& seen)
      : Detector(plan, seen), needed_(llvm::any_of(plan.code, ir::usesAsyncProxy)) {}

  void onShared(const RunState& runState, const SharedStep& step) override {
    const ir::Instr& instr = plan.code[step.pc];
    if (!needed_ || isContract(instr) || !(writes(instr) || isAsyncRead(instr))) return;
    ++steps_;
    stores_.resize(runState.copies());
    for (const Access& access : step.accesses) {
      if (access.checksOnly) continue;
      std::vector<Store>& words = stores_[runState.copyOf(access)];
      const auto end = static_cast<std::size_t>(access.offset + access.bytes + 3) / 4;
      words.resize(std::max(words.size(), end));
      for (std::size_t word = access.offset / 4; word < end; ++word) {
        if (usesAsyncProxy(instr))
          check(runState.order, words[word], access, static_cast<std::int64_t>(word) * 4);
        if (writes(instr))
          words[word] = {instr.op == ir::Op::AsyncCopy ? ir::kNoPc : step.pc,
                         stamp(runState.order, access.thread)};
      }
    }
  }

  /// cp.async writes like an ordinary store, at its end.
  void onCompleted(const RunState& runState, const Access& copy, Order::Moment when) override {
    const ir::Instr& instr = plan.code[copy.pc];
    if (!needed_ || instr.op != ir::Op::AsyncCopy || instr.as<ir::Transfer>() != ir::Transfer::Copy ||
        !runState.order.isThread(when.agent))
      return;
    ++steps_;
    std::fill_n(stores_[runState.copyOf(copy)].begin() + copy.offset / 4, copy.bytes / 4,
                Store{copy.pc, stamp(runState.order, copy.thread)});
  }

  void onProxyFence(const RunState& runState, llvm::ArrayRef<Thread> threads) override {
    if (!needed_) return;
    ++steps_;
    fences_.resize(runState.threadLayout.count());
    for (const Thread thread : threads)
      fences_[thread].push_back({stamp(runState.order, thread), runState.order.knowledgeOf(thread)});
  }

 private:
  struct Stamp {
    Order::Moment moment;
    std::uint32_t epoch = 0;
    std::uint32_t step = 0;
  };

  struct Store {
    Pc pc = ir::kNoPc;
    Stamp when;
    bool reachedProxy = false;  ///< The async proxy has read it after a fence, so it cannot outlast a copy.
  };

  struct Fence {
    Stamp when;
    Order::Knowledge knowledge;
  };

  [[nodiscard]] Stamp stamp(const Order& order, Thread thread) const {
    return {{thread, order.now()}, order.epoch(), steps_};
  }

  static bool precedes(const Order& order, const Stamp& earlier, Thread thread) {
    return earlier.epoch < order.epoch() || order.ordered(earlier.moment, thread);
  }

  [[nodiscard]] bool isFenced(const Order& order, const Stamp& store, Thread reader) const {
    if (fences_.empty()) return false;
    const std::vector<Fence>& writers = fences_[store.moment.agent];
    const auto next =
        llvm::partition_point(writers, [&](const Fence& fence) { return fence.when.step < store.step; });
    if (next != writers.end() && precedes(order, next->when, reader)) return true;
    if (fences_[reader].empty()) return false;
    const Fence& own = fences_[reader].back();
    return store.epoch < own.when.epoch ||
           (store.epoch == own.when.epoch && Order::covers(own.knowledge, store.moment));
  }

  /// A store that nothing orders before the access is a race, and another's business.
  void check(const Order& order, Store& store, const Access& later, std::int64_t offset) {
    if (store.pc == ir::kNoPc || !precedes(order, store.when, later.thread)) return;
    if (store.reachedProxy && later.action == ir::Action::Copy) return;
    if (isFenced(order, store.when, later.thread)) {
      store.reachedProxy = true;
      return;
    }
    const auto [observation, added] = seen.observe(Kind::Unfenced, store.pc, later.pc);
    if (!added) return;
    observation.hazard.first = {
        .action = plan.code[store.pc].op == ir::Op::AsyncCopy ? ir::Action::Copy : ir::Action::Write,
        .thread = store.when.moment.agent,
        .object = later.object,
        .owner = later.block,
        .offset = offset};
    observation.hazard.second = {
        .action = later.action == ir::Action::Copy ? later.action : ir::Action::AsyncRead,
        .thread = later.thread,
        .object = later.object,
        .owner = later.block,
        .offset = offset};
  }

  std::vector<std::vector<Store>> stores_;  ///< The latest, by object and word.
  std::vector<std::vector<Fence>> fences_;  ///< By thread.
  std::uint32_t steps_ = 0;
  bool needed_;
};

}  // namespace

std::unique_ptr<Detector> watchProxies(const ExecutionPlan& plan, Observations& seen) {
  return std::make_unique<Proxies>(plan, seen);
}

}  // namespace smemlint::detect
