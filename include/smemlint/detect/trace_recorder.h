#pragma once

#include "smemlint/detect/detect.h"
#include "smemlint/facts/witness.h"

namespace smemlint::detect {

/// Follows the two threads of an observation through a repeat of its run.
class TraceRecorder final : public exec::Observer {
 public:
  explicit TraceRecorder(const Observation& seen) : seen_(seen) {}

  void onShared(const exec::RunState& runState, const exec::SharedStep& step) override;
  void onOutOfBounds(const exec::RunState& runState, const exec::OutOfBoundsAccess& overrun) override;
  void onSync(const exec::RunState& runState, const exec::SyncStep& step) override;
  void onIteration(const exec::RunState& runState, Pc loop, llvm::ArrayRef<exec::Thread> threads,
                   bool isFirst) override;
  void onDeparture(const exec::RunState& runState, Pc exit, llvm::ArrayRef<exec::Thread> threads) override;
  void onFinish(const exec::RunState& runState) override;

  facts::Story take() && { return std::move(story_); }

 private:
  using Thread = exec::Thread;
  /// An instruction, and for an mbarrier its block, object and offset.
  using Stop = std::tuple<Pc, unsigned, std::uint32_t, std::int64_t>;

  /// One of the two threads.
  struct Lane {
    llvm::DenseMap<Pc, std::uint32_t> laps;
    bool done = false;        ///< Its first synchronisation after the hazard is on record.
    bool startsBatch = true;  ///< It has started no copy of the hazard since it last closed a group of them.
    std::vector<std::int64_t> batches;  ///< Where each of those groups began.
    std::size_t batch = 0;              ///< Their number at the hazard.
  };

  [[nodiscard]] const facts::Event& eventOf(unsigned part) const;
  [[nodiscard]] Pc pcOf(unsigned part) const { return part == 0 ? seen_.first : seen_.second; }
  [[nodiscard]] Thread threadOf(const exec::RunState& runState, unsigned part) const;
  [[nodiscard]] bool isAmong(const exec::RunState& runState, unsigned part,
                             llvm::ArrayRef<Thread> threads) const;
  [[nodiscard]] bool isPast(const exec::RunState& runState) const { return runState.run.work > seen_.when; }
  [[nodiscard]] static facts::Story::Step stepAt(const exec::RunState& runState, const Stop& stop,
                                                 Thread thread);

  void takePart(const exec::RunState& runState, unsigned part, std::size_t step);
  void addAccess(const exec::RunState& runState, unsigned part);
  void noteBatch(const exec::RunState& runState, unsigned part, std::int64_t offset);
  void rest(const exec::RunState& runState, Pc pc, llvm::ArrayRef<Thread> threads,
            llvm::function_ref<Stop(Thread)> stopOf);
  void findParties(const exec::RunState& runState);
  void findStage();

  const Observation& seen_;
  facts::Story story_;
  std::array<Lane, 2> lanes_;
  bool straying_ = false;    ///< The instruction that left its array has more accesses to come.
  std::vector<Stop> stops_;  ///< The latest of each thread.
  std::map<Stop, std::set<Thread>> signallers_;  ///< By mbarrier, with no instruction.
};

}  // namespace smemlint::detect
