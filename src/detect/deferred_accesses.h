#pragma once

#include "observers.h"

namespace smemlint::detect {

/// Keeps accesses from the race detectors until a conflict appears. Between two barriers, most words are only
/// read or used by one thread, and cannot race.
class DeferredAccesses {
 public:
  /// Records a deferred access, which races with no earlier access.
  using Enter = llvm::function_ref<void(const Access&, HappensBefore::Time)>;

  explicit DeferredAccesses(const ExecutionPlan& plan);

  /// Defers the accesses of one step. Or returns false, after passing to `enter` all that they may race with.
  bool defer(const RunState& state, llvm::ArrayRef<Access> accesses, Enter enter);
  /// Handles the end of an asynchronous operation.
  void complete(const RunState& state, const Access& access, Enter enter);

 private:
  static constexpr Thread kSeveral = UINT16_MAX;

  /// The use of one word, or of a part of a word if the kernel has narrower stores.
  struct WordUsage {
    std::uint32_t round = 0;  ///< `round_` at the word's latest access; stale if below `firstRound_`.
    Thread owner = 0;
    bool written = false;
    bool waits = false;         ///< The word's accesses in `round` were withheld from the race detector.
    std::uint32_t pending = 0;  ///< The unfinished copies and live mbarriers in this word.
  };

  struct DeferredBatch {
    Access first;
    HappensBefore::Time time;
    std::size_t begin;  ///< An index into `places_`.
    std::size_t end;
  };

  struct AccessLocation {
    std::uint32_t offset;
    Thread thread;
    std::uint16_t block;

    bool operator==(const AccessLocation&) const = default;
  };

  void follow(const RunState& state);
  void endQuiet(const RunState& state);
  llvm::MutableArrayRef<WordUsage> marksOf(const RunState& state, const Access& access);
  template <bool kWrites>
  bool markPlain(const RunState& state, llvm::ArrayRef<Access> accesses);
  void markUnusual(const RunState& state, const Access& access, int pending, Enter enter);
  void keep(llvm::ArrayRef<Access> accesses, HappensBefore::Time time);
  void forEachWaiting(Enter enter);
  void flush(Enter enter);
  void beginRound();

  const ExecutionPlan& plan_;
  int grainShift_ = 2;
  std::uint32_t epoch_ = 0;
  std::uint32_t round_ = 0;       ///< Counts the flushes of the deferred accesses.
  std::uint32_t firstRound_ = 0;  ///< `round_` at the latest barrier of all threads.
  std::int64_t pending_ = 0;      ///< The number of pending copies and mbarriers.
  bool isQuiet_ = false;          ///< Only loads, not yet in `marks_`, have run since the last barrier.
  std::vector<std::vector<WordUsage>> marks_;  ///< Indexed by RunState::copyOf().
  std::vector<DeferredBatch> steps_;
  llvm::SmallVector<AccessLocation, 0> places_;
  std::vector<std::int64_t> values_;  ///< The values that the deferred stores wrote, where known.
};

}  // namespace smemlint::detect
