#pragma once

#include "clocks.h"
#include "plan.h"

namespace smemlint::explore {

/// One thread's access to some bytes of a shared object.
struct Access {
  Pc pc = 0;
  Thread thread = 0;
  facts::Event::Action action = facts::Event::Action::Read;
  std::uint32_t object = 0;
  std::int64_t offset = 0;
  std::uint32_t bytes = 0;
  std::optional<std::int64_t> value;  ///< What a write stores, where the slice has it.
  bool everyThread = false;           ///< All threads at the instruction access these same bytes.
  bool silent = false;                ///< A write of what the bytes already hold.
};

/// Shadow memory: for each word, who has touched it since the last block barrier.
class RaceDetector {
 public:
  RaceDetector(const Plan& plan, std::size_t threads, Run& run);

  void access(const Access& access);
  /// Notes the address of every thread, also of those that access() is spared.
  void remember(Pc pc, Thread thread, std::uint32_t object, std::int64_t offset);
  void startCopy(const Access& copy);
  /// The copy now counts as a write by its thread at the given time.
  void finishCopy(const Access& copy, Clocks::Time when);
  /// Orders everything so far before everything to come.
  void barrier();

  Clocks clocks;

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
    std::array<Clocks::Time, kWitnesses> times{};
    std::array<Thread, kWitnesses> threads{};
    std::uint8_t mask = 0;
    facts::Event::Action action = facts::Event::Action::Read;
    bool hasValue = false;
    bool everyThread = false;
  };

  struct Cell {
    std::uint32_t epoch = 0;
    std::uint32_t reads = kNone;
    std::uint32_t writes = kNone;
    Pc pendingCopy = ir::kNoPc;
    Thread pendingThread = 0;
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
    std::uint32_t object = 0;
    std::int64_t offset = 0;
  };

  template <typename Visit>
  void forEachWord(const Access& access, Visit visit);
  void check(const Cell& cell, const Piece& piece);
  void checkRecord(const Cell& cell, const Record& record, const Piece& piece);
  void markUpdates(const Cell& cell, const Piece& piece);
  [[nodiscard]] bool isHarmless(const Cell& cell, const Record& record, Thread other,
                                const Piece& piece) const;
  [[nodiscard]] bool tookPart(const Record& record, Thread thread, const Piece& piece) const;
  Record& recordFor(std::uint32_t& head, const Piece& piece);
  void add(Cell& cell, const Piece& piece, Clocks::Time when);
  Observation& report(Pc pc, facts::Event::Action action, Thread thread, std::uint8_t mask,
                      const Piece& piece);

  const Plan& plan_;
  std::size_t threads_;
  Run& run_;
  std::uint32_t epoch_ = 1;
  bool copied_ = false;  ///< Only with asynchronous copies can a thread race with itself.
  std::vector<std::vector<Cell>> cells_;
  std::vector<Record> records_{1};
  std::vector<std::vector<Latest>> latest_;  ///< By instruction and thread.
};

}  // namespace smemlint::explore
