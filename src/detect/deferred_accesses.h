#pragma once

#include "observers.h"

namespace smemlint::detect {

/// Between two barriers, most words are only read or have a single thread to themselves. Their accesses can
/// race with nothing, so they wait here, and a detector of races enters them only if another access comes
/// their way.
class DeferredAccesses {
 public:
  /// Enters an access that clashes with none before it.
  using Enter = llvm::function_ref<void(const Access&, exec::Order::Time)>;

  explicit DeferredAccesses(const ExecutionPlan& plan);

  /// Takes the accesses of one step; or returns false, having handed over all that the caller needs to check
  /// them.
  bool defer(const RunState& runState, llvm::ArrayRef<Access> accesses, Enter enter);
  /// For the end of an asynchronous operation.
  void complete(const RunState& runState, const Access& access, Enter enter);

 private:
  static constexpr Thread kSeveral = UINT16_MAX;

  /// What has happened to a word, or to a part of one if the kernel stores such parts.
  struct Mark {
    std::uint32_t round = 0;  ///< Of the latest access. Nothing else counts if that lies before this epoch.
    Thread owner = 0;
    bool written = false;
    bool waits = false;         ///< Accesses of that round were put off.
    std::uint32_t pending = 0;  ///< Its share of `pending_`, which outlasts epochs.
  };

  struct Step {
    Access first;
    exec::Order::Time time;
    std::size_t begin;  ///< In `places_`.
    std::size_t end;
  };

  struct Place {
    std::uint32_t offset;
    Thread thread;
    std::uint16_t block;

    bool operator==(const Place&) const = default;
  };

  void follow(const RunState& runState);
  void endQuiet(const RunState& runState);
  llvm::MutableArrayRef<Mark> marksOf(const RunState& runState, const Access& access);
  template <bool kWrites>
  bool markPlain(const RunState& runState, llvm::ArrayRef<Access> accesses);
  void markUnusual(const RunState& runState, const Access& access, int pending, Enter enter);
  void keep(llvm::ArrayRef<Access> accesses, exec::Order::Time time);
  void forEachWaiting(Enter enter);
  void handOver(Enter enter);
  void beginRound();

  const ExecutionPlan& plan_;
  int grainShift_ = 2;
  std::uint32_t epoch_ = 0;
  std::uint32_t round_ = 0;       ///< Grows whenever the backlog is emptied.
  std::uint32_t firstRound_ = 0;  ///< Of this epoch.
  std::int64_t pending_ = 0;      ///< Asynchronous operations and mbarriers.
  bool isQuiet_ = false;          ///< The epoch has had nothing but loads, which need no marks so far.
  std::vector<std::vector<Mark>> marks_;  ///< By copy.
  std::vector<Step> steps_;
  llvm::SmallVector<Place, 0> places_;
  std::vector<std::int64_t> values_;  ///< Of the steps that have any.
};

}  // namespace smemlint::detect
