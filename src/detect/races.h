#pragma once

#include "deferred_accesses.h"

namespace smemlint::detect {

using exec::Order;

/// Shadow memory: for each word, who has touched it in this epoch.
class RaceDetector final : public Detector {
 public:
  RaceDetector(const ExecutionPlan& plan, Observations& seen)
      : Detector(plan, seen), deferred_(plan), latest_(plan.code.size()) {}

  void onShared(const RunState& runState, const SharedStep& step) override;
  void onCompleted(const RunState& runState, const Access& access, Order::Moment when) override;
  bool confirm(const RunState& runState, const exec::Scenario& scenario, Observation& race) override;

 private:
  static constexpr std::uint32_t kNone = 0;
  static constexpr std::size_t kWitnesses = 3;
  /// Past this many records of a word, a thread's new one replaces one of its own, which keeps the cost
  /// linear.
  static constexpr unsigned kManyRecords = 24;

  /// The accesses of one instruction to the same bytes of a word. Of their threads it keeps two from one warp
  /// and one from another, so that any later thread finds a partner, and one outside its warp if there is
  /// any.
  struct Record {
    std::uint32_t next = kNone;
    Pc pc = 0;
    std::uint32_t value = 0;
    std::array<Order::Time, kWitnesses> times{};
    std::array<Thread, kWitnesses> threads{};  ///< Or other agents.
    Thread issuer = 0;                         ///< Of the latest asynchronous operation.
    std::uint8_t mask = 0;
    ir::Action action = ir::Action::Read;
    bool hasValue = false;
    bool everyThread = false;
  };

  struct Cell {
    std::uint32_t epoch = 0;
    std::uint32_t reads = kNone;
    std::uint32_t writes = kNone;
    exec::Step pendingCopy;
    exec::Step pendingRead;  ///< The latest of `pendingReads`.
    std::uint16_t pendingReads = 0;
    Thread firstThread = 0;
    bool manyThreads = false;
  };

  /// An access as far as it falls into one word.
  struct Piece {
    const Access& access;
    std::int64_t word;
    std::uint8_t mask;
    std::uint32_t value;
  };

  struct Latest {
    std::uint32_t epoch = 0;
    std::uint32_t copy = 0;
    std::uint32_t offset = 0;
  };

  void follow(const RunState& runState);
  void catchUp(const Access& access, Order::Time time);
  void followAccesses(const ir::Instr& instr, const SharedStep& step);
  void followContract(const ir::Instr& instr, const SharedStep& step);
  void remember(const Access& access, Thread thread);
  template <typename Visit>
  void forEachWord(const Access& access, Visit visit);
  void check(const Cell& cell, const Piece& piece);
  void checkRecord(const Cell& cell, const Record& record, const Piece& piece);
  void markUpdates(const Cell& cell, const Piece& piece);
  [[nodiscard]] bool isHarmless(const Cell& cell, const Record& record, Thread other,
                                const Piece& piece) const;
  [[nodiscard]] bool tookPart(const Record& record, Thread thread, const Piece& piece) const;
  Record& recordFor(std::uint32_t& head, const Piece& piece);
  void add(Cell& cell, const Piece& piece, Order::Moment when);
  [[nodiscard]] std::size_t slotFor(const Record& record, Order::Moment when) const;
  Observation& report(Pc pc, ir::Action action, Thread thread, std::uint8_t mask, const Piece& piece);

  [[nodiscard]] std::uint32_t copyOf(const Access& access) const {
    return access.block * plan.program.shared.size() + access.object;
  }

  const Order* order_ = nullptr;
  const exec::ThreadLayout* threadLayout_ = nullptr;
  std::uint32_t epoch_ = 0;
  bool copied_ = false;  ///< Only with asynchronous copies can a thread race with itself.
  std::vector<std::vector<Cell>> cells_;
  std::vector<Record> records_{1};
  DeferredAccesses deferred_;
  std::vector<std::vector<Latest>> latest_;  ///< By instruction and thread.
};

}  // namespace smemlint::detect
