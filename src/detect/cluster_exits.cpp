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

  void onShared(const RunState& runState, const SharedStep& step) override {
    if (runState.threadLayout.blocks == 1) return;
    for (const Access& access : step.accesses) {
      if (!isRemote(runState, access) && access.action == ir::Action::Atomic &&
          plan.code[step.pc].result != ir::kNoValue)
        seeFlag(access);
      if (!outlivesOwner(runState, access) || access.checksOnly) continue;
      if (plan.site(step.pc).ownBlock) seen.observe(Kind::PeerOutOfReach, access);
      if (isRemote(runState, access)) checkStart(runState, access);
      if (isAsync(plan.code[step.pc]))
        ++useOf(access).pending;
      else
        note(runState, access, {access.thread, runState.order.now()});
    }
  }

  void onCompleted(const RunState& runState, const Access& access, Order::Moment when) override {
    if (!outlivesOwner(runState, access)) return;
    --useOf(access).pending;
    note(runState, access, when);
  }

  void onSignal(const RunState& runState, const Access& signal, Order::Moment when) override {
    note(runState, signal, when);
  }

  void onAbsentPeer(const RunState& runState, exec::Step step, Taint taint) override {
    if ((taint & (exec::kData | exec::kGuess)) != 0) return;
    Observation& observation = seen.observe(Kind::PeerAbsent, step.pc).first;
    observation.hazard.first = {.thread = step.thread};
    observation.hazard.extent = runState.threadLayout.blocks;
    observation.taint = taint | runState.launch.clusterTaint();
  }

  void onDeparture(const RunState& runState, Pc exit, llvm::ArrayRef<Thread> threads) override {
    if (runState.threadLayout.blocks == 1) return;
    ends_.resize(runState.threadLayout.blocks);
    for (unsigned block = 0; block < runState.threadLayout.blocks; ++block) {
      const auto own =
          threads.take_while([&](Thread thread) { return runState.threadLayout.blockOf(thread) == block; });
      threads = threads.drop_front(own.size());
      if (own.empty()) continue;
      End& end = ends_[block];
      end.last = {exit, own.front()};
      end.epoch = runState.order.epoch();
      runState.order.addExecuted(own, end.after);
    }
  }

  void onFinish(const RunState& runState) override {
    // After a fault or a cutoff, what ends a use may not have run.
    if (!runState.run.finished || !runState.run.onTrack) return;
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
      observation.taint = runState.run.conditionTaint;
    }
  }

 private:
  /// The block, the object, for an atomic its offset, and the instruction.
  using Key = std::tuple<unsigned, std::uint32_t, std::int64_t, Pc>;

  struct Latest {
    Order::Time time = 0;
    std::uint32_t epoch = 0;
  };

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

  static bool isRemote(const RunState& runState, const Access& access) {
    return access.block != runState.threadLayout.blockOf(access.thread);
  }

  /// A copy from one block to another goes on reading its source, and only its target learns when that is
  /// over.
  [[nodiscard]] bool outlivesOwner(const RunState& runState, const Access& access) const {
    const ir::Instr& instr = plan.code[access.pc];
    return isRemote(runState, access) || (runState.threadLayout.blocks > 1 && instr.op == ir::Op::AsyncRead &&
                                          instr.as<ir::Transfer>() == ir::Transfer::BulkLoad);
  }

  static Key keyOf(const Access& access, Pc pc) {
    return {access.block, access.object, access.action == ir::Action::Atomic ? access.offset : -1, pc};
  }

  Use& useOf(const Access& access) {
    return uses_.try_emplace(keyOf(access, access.pc), Use{access}).first->second;
  }

  /// A block that reads a flag is taken to wait for those that set it.
  void seeFlag(const Access& read) {
    uses_.erase(uses_.lower_bound(keyOf(read, 0)), uses_.lower_bound(keyOf(read, ir::kNoPc)));
  }

  void note(const RunState& runState, const Access& access, Order::Moment when) {
    Use& use = useOf(access);
    use.byAgent[when.agent] = {when.time, runState.order.epoch()};
    use.access = access;
  }

  /// In a run of several blocks, only a barrier of them all begins an epoch.
  void checkStart(const RunState& runState, const Access& access) {
    if (runState.order.epoch() > 1 || started_.contains({access.thread, access.block})) return;
    if (llvm::none_of(runState.threadLayout.threadsOf(access.block),
                      [&](Thread owner) { return runState.order.hasExecuted({owner, 1}, access.thread); }))
      seen.observe(Kind::PeerNotStarted, access);
    started_.insert({access.thread, access.block});
  }

  std::map<Key, Use> uses_;
  std::vector<End> ends_;
  std::set<std::pair<Thread, unsigned>> started_;  ///< The threads that have been checked for a block.
};

}  // namespace

std::unique_ptr<Detector> watchClusterExits(const ExecutionPlan& plan, Observations& seen) {
  return std::make_unique<ClusterExits>(plan, seen);
}

}  // namespace smemlint::detect
