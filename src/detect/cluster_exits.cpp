#include <map>

#include <llvm/ADT/STLExtras.h>

#include "observers.h"

namespace smemlint::detect {
namespace {

using exec::Order;

/// Finds uses of another block's shared memory that may come before that block has started or after it has
/// left. A block lasts as long as any of its threads.
class ClusterExits final : public Detector {
 public:
  using Detector::Detector;

  void onShared(const Scene& scene, const SharedStep& step) override {
    if (scene.crew.blocks == 1) return;
    for (const Access& access : step.accesses) {
      if (!isRemote(scene, access) || access.checksOnly) continue;
      checkStart(scene, access);
      if (isAsync(plan.code[step.pc]))
        ++useOf(access).pending;
      else
        note(scene, access, {access.thread, scene.order.now()});
    }
  }

  void onCompleted(const Scene& scene, const Access& access, Order::Moment when) override {
    if (!isRemote(scene, access)) return;
    --useOf(access).pending;
    note(scene, access, when);
  }

  void onSignal(const Scene& scene, const Access& signal, Order::Moment when) override {
    note(scene, signal, when);
  }

  void onDeparture(const Scene& scene, Pc exit, llvm::ArrayRef<Thread> threads) override {
    if (scene.crew.blocks == 1) return;
    ends_.resize(scene.crew.blocks);
    for (unsigned block = 0; block < scene.crew.blocks; ++block) {
      const auto own = threads.take_while([&](Thread thread) { return scene.crew.blockOf(thread) == block; });
      threads = threads.drop_front(own.size());
      if (own.empty()) continue;
      End& end = ends_[block];
      end.last = {exit, own.front()};
      end.epoch = scene.order.epoch();
      scene.order.addExecuted(own, end.after);
    }
  }

  void onFinish(const Scene& scene) override {
    // After a fault or a cutoff, what ends a use may not have run.
    if (!scene.run.finished || !scene.run.onTrack) return;
    for (const Use& use : llvm::make_second_range(uses_)) {
      const End& end = ends_[use.access.block];
      const auto isOver = [&](const auto& entry) {
        const auto& [agent, latest] = entry;
        return latest.epoch < end.epoch || Order::covers(end.after, {agent, latest.time});
      };
      if (use.pending == 0 && llvm::all_of(use.byAgent, isOver)) continue;
      const auto [observation, added] = seen.observe(Kind::PeerGone, use.access.pc, end.last.pc);
      if (!added) continue;
      observation.hazard.first = eventOf(use.access);
      observation.hazard.second = {.thread = end.last.thread};
      observation.taint = scene.run.steering;
    }
  }

 private:
  struct Latest {
    Order::Time time = 0;
    std::uint32_t epoch = 0;
  };

  /// By one instruction in one block, of another block's memory.
  struct Use {
    Access access;
    std::map<Thread, Latest> byAgent;
    std::int64_t pending = 0;
  };

  struct End {
    exec::Step last;
    std::uint32_t epoch = 0;
    Order::Clock after;
  };

  static bool isRemote(const Scene& scene, const Access& access) {
    return access.block != scene.crew.blockOf(access.thread);
  }

  Use& useOf(const Access& access) {
    return uses_.try_emplace({access.pc, access.block}, Use{access}).first->second;
  }

  void note(const Scene& scene, const Access& access, Order::Moment when) {
    Use& use = useOf(access);
    use.byAgent[when.agent] = {when.time, scene.order.epoch()};
    use.access = access;
  }

  /// In a run of several blocks, only a barrier of them all begins an epoch.
  void checkStart(const Scene& scene, const Access& access) {
    if (scene.order.epoch() > 1 || started_.contains({access.thread, access.block})) return;
    if (llvm::none_of(scene.crew.threadsOf(access.block),
                      [&](Thread owner) { return scene.order.hasExecuted({owner, 1}, access.thread); }))
      seen.observe(Kind::PeerNotStarted, access);
    started_.insert({access.thread, access.block});
  }

  std::map<std::pair<Pc, unsigned>, Use> uses_;
  std::vector<End> ends_;
  std::set<std::pair<Thread, unsigned>> started_;  ///< The threads that have been checked for a block.
};

}  // namespace

std::unique_ptr<Detector> watchClusterExits(const Plan& plan, Observations& seen) {
  return std::make_unique<ClusterExits>(plan, seen);
}

}  // namespace smemlint::detect
