#pragma once

#include "smemlint/detect/detect.h"
#include "smemlint/facts/witness.h"

namespace smemlint::detect {

/// Replays a hazard's run, and records the steps of its two threads.
class TraceRecorder final : public exec::Observer {
 public:
  explicit TraceRecorder(const Observation& seen) : seen_(seen) {}

  void onShared(const exec::RunState& state, const exec::SharedAccessBatch& step) override;
  void onOutOfBounds(const exec::RunState& state, const exec::OutOfBoundsAccess& overrun) override;
  void onSync(const exec::RunState& state, const exec::SyncArrival& step) override;
  void onIteration(const exec::RunState& state, Pc loop, exec::ThreadSpan threads, bool isFirst) override;
  void onDeparture(const exec::RunState& state, Pc exit, exec::ThreadSpan threads) override;
  void onFinish(const exec::RunState& state) override;

  facts::HazardTrace take() && { return std::move(story_); }

 private:
  using Thread = exec::Thread;
  /// A synchronisation point: its pc, and an mbarrier's block, object and offset.
  using SyncPoint = std::tuple<Pc, unsigned, std::uint32_t, std::int64_t>;

  /// The progress of one of the hazard's two threads.
  struct ThreadHistory {
    llvm::DenseMap<Pc, std::uint32_t> iterations;
    bool done = false;                  ///< The first synchronisation after the hazard is recorded.
    bool startsBatch = true;            ///< The next copy begins a new commit group.
    std::vector<std::int64_t> batches;  ///< The first offset of each group of copies.
    std::size_t batch = 0;              ///< The size of `batches` at the hazard.
  };

  [[nodiscard]] const facts::Event& eventOf(unsigned part) const;
  [[nodiscard]] Pc pcOf(unsigned part) const { return part == 0 ? seen_.first : seen_.second; }
  [[nodiscard]] Thread threadOf(const exec::RunState& state, unsigned part) const;
  [[nodiscard]] bool isAmong(const exec::RunState& state, unsigned part, exec::ThreadSpan threads) const;
  [[nodiscard]] bool isPast(const exec::RunState& state) const { return state.run.work > seen_.when; }
  [[nodiscard]] static facts::HazardTrace::Step stepAt(const exec::RunState& state, const SyncPoint& stop,
                                                       Thread thread);

  void takePart(const exec::RunState& state, unsigned part, std::size_t step);
  void addAccess(const exec::RunState& state, unsigned part);
  void noteBatch(const exec::RunState& state, unsigned part, std::int64_t offset);
  void noteSync(const exec::RunState& state, Pc pc, exec::ThreadSpan threads,
                llvm::function_ref<SyncPoint(Thread)> stopOf);
  void findParties(const exec::RunState& state);
  void findStage();

  const Observation& seen_;
  facts::HazardTrace story_;
  std::array<ThreadHistory, 2> tracks_;
  bool overrunning_ = false;      ///< The out-of-bounds instruction has more accesses to come.
  std::vector<SyncPoint> stops_;  ///< Each thread's latest synchronisation.
  std::map<SyncPoint, std::set<Thread>> signallers_;  ///< The threads that signal each mbarrier.
};

}  // namespace smemlint::detect
