#include "observers.h"

namespace smemlint::detect {
namespace {

/// Finds accesses to another block's shared memory before that block starts or after its last thread exits.
class ClusterExitDetector final : public Detector {
 public:
  using Detector::Detector;

  void onShared(const RunState& state, const SharedAccessBatch& step) override {
    if (state.threadLayout.blocks == 1) return;
    for (const Access& access : step.accesses) {
      if (!isRemote(state, access) && access.action == Action::Atomic &&
          plan.code[step.pc].result != ir::kNoValue)
        seeFlag(access);
      if (!outlivesOwner(state, access) || access.checksOnly) continue;
      if (plan.site(step.pc).ownBlock) seen.observe(Kind::PeerOutOfReach, access);
      if (isRemote(state, access)) checkStart(state, access);
      if (isAsync(plan.code[step.pc]))
        ++useOf(access).pending;
      else
        note(state, access, {access.thread, state.order.now()});
    }
  }

  void onCompleted(const RunState& state, const Access& access, HappensBefore::Moment when) override {
    if (!outlivesOwner(state, access)) return;
    --useOf(access).pending;
    note(state, access, when);
  }

  void onSignal(const RunState& state, const Access& signal, HappensBefore::Moment when) override {
    note(state, signal, when);
  }

  void onAbsentPeer(const RunState& state, exec::Step step, Taint taint) override {
    if ((taint & (kData | kGuess)) != 0) return;
    Observation& observation = seen.observe(Kind::PeerAbsent, step.pc).first;
    observation.hazard.first = {.thread = step.thread};
    observation.hazard.extent = state.threadLayout.blocks;
    observation.taint = taint | state.launch.clusterTaint();
  }

  void onDeparture(const RunState& state, Pc exit, ThreadSpan threads) override {
    if (state.threadLayout.blocks == 1) return;
    ends_.resize(state.threadLayout.blocks);
    for (unsigned block = 0; block < state.threadLayout.blocks; ++block) {
      const auto own = threads.take_while([&](Thread thread) { return state.blockOf(thread) == block; });
      threads = threads.drop_front(own.size());
      if (own.empty()) continue;
      BlockExit& end = ends_[block];
      end.last = {exit, own.front()};
      end.epoch = state.order.epoch();
      state.order.addExecuted(own, end.after);
    }
  }

  void onFinish(const RunState& state) override {
    // After a fault or a cutoff, the synchronisation that ends a use may not have run.
    if (!state.run.finished || !state.run.onTrack) return;
    for (const RemoteUse& use : llvm::make_second_range(uses_)) {
      const BlockExit& end = ends_[use.access.block];
      const auto isOver = [&](const auto& entry) {
        const auto& [agent, latest] = entry;
        return latest.epoch < end.epoch || HappensBefore::covers(end.after, {agent, latest.time});
      };
      if (use.pending == 0 && llvm::all_of(use.byAgent, isOver)) continue;
      const auto [observation, added] = seen.observe(Kind::PeerGone, use.access.pc, end.last.pc);
      if (!added) continue;
      observation.hazard.first = eventOf(use.access);
      observation.hazard.second = {.thread = end.last.thread};
      observation.taint = state.run.conditionTaint;
    }
  }

 private:
  /// The block, the object, for an atomic its offset, and the instruction.
  using Key = std::tuple<unsigned, std::uint32_t, std::int64_t, Pc>;

  struct LatestUse {
    HappensBefore::Time time = 0;
    std::uint32_t epoch = 0;
  };

  struct RemoteUse {
    Access access;
    std::map<Thread, LatestUse> byAgent;
    std::int64_t pending = 0;
  };

  struct BlockExit {
    exec::Step last;
    std::uint32_t epoch = 0;
    HappensBefore::Clock after;
  };

  static bool isRemote(const RunState& state, const Access& access) {
    return access.block != state.blockOf(access.thread);
  }

  /// True if the access may outlive the memory's block: it is remote, or reads the source of a copy between
  /// blocks.
  [[nodiscard]] bool outlivesOwner(const RunState& state, const Access& access) const {
    const Instr& instr = plan.code[access.pc];
    return isRemote(state, access) || (state.threadLayout.blocks > 1 && instr.op == Op::AsyncRead &&
                                       instr.as<ir::AsyncKind>() == ir::AsyncKind::BulkLoad);
  }

  static Key keyOf(const Access& access, Pc pc) {
    return {access.block, access.object, access.action == Action::Atomic ? access.offset : -1, pc};
  }

  RemoteUse& useOf(const Access& access) {
    return uses_.try_emplace(keyOf(access, access.pc), RemoteUse{access}).first->second;
  }

  /// Forgets remote atomics on a flag that its owner reads, assuming that the owner waits for them.
  void seeFlag(const Access& read) {
    uses_.erase(uses_.lower_bound(keyOf(read, 0)), uses_.lower_bound(keyOf(read, ir::kNoPc)));
  }

  void note(const RunState& state, const Access& access, HappensBefore::Moment when) {
    RemoteUse& use = useOf(access);
    use.byAgent[when.agent] = {when.time, state.order.epoch()};
    use.access = access;
  }

  /// Reports an access to a block that may not have started. Any epoch after the first follows a cluster
  /// barrier.
  void checkStart(const RunState& state, const Access& access) {
    if (state.order.epoch() > 1 || started_.contains({access.thread, access.block})) return;
    if (llvm::none_of(state.threadLayout.threadsOf(access.block),
                      [&](Thread owner) { return state.order.hasExecuted({owner, 1}, access.thread); }))
      seen.observe(Kind::PeerNotStarted, access);
    started_.insert({access.thread, access.block});
  }

  std::map<Key, RemoteUse> uses_;
  std::vector<BlockExit> ends_;
  std::set<std::pair<Thread, unsigned>> started_;  ///< The pairs of thread and block already checked.
};

}  // namespace

std::unique_ptr<Detector> watchClusterExits(const ExecutionPlan& plan, Observations& seen) {
  return std::make_unique<ClusterExitDetector>(plan, seen);
}

}  // namespace smemlint::detect
