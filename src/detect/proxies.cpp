#include "observers.h"

namespace smemlint::detect {
namespace {

/// Finds ordinary stores followed by an async-proxy access with no fence.proxy.async between. The writer may
/// fence before the threads synchronise, or the other thread afterwards.
class ProxyFenceDetector final : public Detector {
 public:
  ProxyFenceDetector(const ExecutionPlan& plan, Observations& seen)
      : Detector(plan, seen), needed_(llvm::any_of(plan.code, ir::usesAsyncProxy)) {}

  void onShared(const RunState& state, const SharedAccessBatch& step) override {
    const Instr& instr = plan.code[step.pc];
    if (!needed_ || isContract(instr) || !(writes(instr) || isAsyncRead(instr))) return;
    ++steps_;
    stores_.resize(state.copies());
    for (const Access& access : step.accesses) {
      if (access.checksOnly) continue;
      std::vector<Store>& words = stores_[state.copyOf(access)];
      const auto end = static_cast<std::size_t>(access.offset + access.bytes + 3) / 4;
      words.resize(std::max(words.size(), end));
      for (std::size_t word = access.offset / 4; word < end; ++word) {
        if (usesAsyncProxy(instr))
          check(state.order, words[word], access, static_cast<std::int64_t>(word) * 4);
        if (writes(instr))
          words[word] = {instr.op == Op::AsyncCopy ? ir::kNoPc : step.pc, stamp(state.order, access.thread)};
      }
    }
  }

  /// cp.async writes like an ordinary store, at its end.
  void onCompleted(const RunState& state, const Access& copy, HappensBefore::Moment when) override {
    const Instr& instr = plan.code[copy.pc];
    if (!needed_ || instr.op != Op::AsyncCopy || instr.as<ir::AsyncKind>() != ir::AsyncKind::Copy ||
        !state.order.isThread(when.agent))
      return;
    ++steps_;
    std::fill_n(stores_[state.copyOf(copy)].begin() + copy.offset / 4, copy.bytes / 4,
                Store{copy.pc, stamp(state.order, copy.thread)});
  }

  void onProxyFence(const RunState& state, ThreadSpan threads) override {
    if (!needed_) return;
    ++steps_;
    fences_.resize(state.threadLayout.count());
    for (const Thread thread : threads)
      fences_[thread].push_back({stamp(state.order, thread), state.order.knowledgeOf(thread)});
  }

 private:
  struct Timestamp {
    HappensBefore::Moment moment;
    std::uint32_t epoch = 0;
    std::uint32_t step = 0;
  };

  struct Store {
    Pc pc = ir::kNoPc;
    Timestamp when;
    bool reachedProxy = false;  ///< The async proxy has already seen the store, after a fence.
  };

  struct Fence {
    Timestamp when;
    HappensBefore::Knowledge knowledge;
  };

  [[nodiscard]] Timestamp stamp(const HappensBefore& order, Thread thread) const {
    return {{thread, order.now()}, order.epoch(), steps_};
  }

  static bool precedes(const HappensBefore& order, const Timestamp& earlier, Thread thread) {
    return earlier.epoch < order.epoch() || order.ordered(earlier.moment, thread);
  }

  [[nodiscard]] bool isFenced(const HappensBefore& order, const Timestamp& store, Thread reader) const {
    if (fences_.empty()) return false;
    const std::vector<Fence>& writers = fences_[store.moment.agent];
    const auto next =
        llvm::partition_point(writers, [&](const Fence& fence) { return fence.when.step < store.step; });
    if (next != writers.end() && precedes(order, next->when, reader)) return true;
    if (fences_[reader].empty()) return false;
    const Fence& own = fences_[reader].back();
    return store.epoch < own.when.epoch ||
           (store.epoch == own.when.epoch && HappensBefore::covers(own.knowledge, store.moment));
  }

  /// Reports a missing proxy fence. Unordered stores are left to the race detector.
  void check(const HappensBefore& order, Store& store, const Access& later, std::int64_t offset) {
    if (store.pc == ir::kNoPc || !precedes(order, store.when, later.thread)) return;
    if (store.reachedProxy && later.action == Action::Copy) return;
    if (isFenced(order, store.when, later.thread)) {
      store.reachedProxy = true;
      return;
    }
    const auto [observation, added] = seen.observe(Kind::Unfenced, store.pc, later.pc);
    if (!added) return;
    observation.hazard.first = {
        .action = plan.code[store.pc].op == Op::AsyncCopy ? Action::Copy : Action::Write,
        .thread = store.when.moment.agent,
        .object = later.object,
        .owner = later.block,
        .offset = offset};
    observation.hazard.second = observation.hazard.first;
    observation.hazard.second.action = later.action == Action::Copy ? later.action : Action::AsyncRead;
    observation.hazard.second.thread = later.thread;
  }

  std::vector<std::vector<Store>> stores_;  ///< The latest store, by object and word.
  std::vector<std::vector<Fence>> fences_;  ///< Each thread's proxy fences.
  std::uint32_t steps_ = 0;
  bool needed_;
};

}  // namespace

std::unique_ptr<Detector> watchProxies(const ExecutionPlan& plan, Observations& seen) {
  return std::make_unique<ProxyFenceDetector>(plan, seen);
}

}  // namespace smemlint::detect
