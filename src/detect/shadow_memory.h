#pragma once

#include "observers.h"

namespace smemlint::detect {

struct MemorySpace {
  bool isDense = false;  ///< Shadow whole objects in arrays, with one copy for each block.
  /// True if accesses before the latest barrier of all threads can be forgotten.
  bool endsWithEpoch = false;
};

inline constexpr MemorySpace kSharedMemory{.isDense = true, .endsWithEpoch = true};
inline constexpr MemorySpace kGlobalMemory{};

/// Records which threads accessed each word and when, for all race detectors.
class ShadowMemory {
 public:
  enum class RetentionPolicy : std::uint8_t {
    /// Keeps four accessors for each instruction: two in one warp, one in another warp, one in another block.
    Sample,
    All,  ///< Keeps every access that could still race, as a proof needs.
  };

  struct Accessor {
    HappensBefore::Moment when;  ///< The time is 0 in an empty slot.
    std::uint32_t serial = 0;    ///< The serial number passed to add().
  };

  /// The accesses of one instruction to the same bytes of a word.
  struct AccessRecord {
    std::uint32_t next = 0;
    Pc pc = 0;
    std::uint32_t value = 0;  ///< The value that all accessors stored.
    Thread issuer = 0;        ///< The thread that issued the latest access.
    std::uint8_t mask = 0;    ///< One bit for each byte.
    Action action = Action::Read;
    bool hasValue = false;
    bool everyThread = false;
    llvm::SmallVector<Accessor, 4> accessors;
  };

  struct ShadowWord {
    std::uint32_t epoch = 0;
    std::uint32_t reads = 0;   ///< The head of the list of read records, or 0.
    std::uint32_t writes = 0;  ///< The head of the list of all other records, or 0.
    exec::Step pendingCopy;    ///< The latest asynchronous write that has not ended.
    exec::Step pendingRead;
    std::uint16_t pendingCopies = 0;
    std::uint16_t pendingReads = 0;
    Thread firstThread = 0;
    bool manyThreads = false;
    bool manyWarps = false;
    bool holdsMbarrier = false;
  };

  /// The part of an access that falls into one word.
  struct WordAccess {
    const Access& access;
    ShadowWord& cell;
    std::int64_t word;
    std::uint8_t mask;
    std::uint32_t value;

    [[nodiscard]] std::int64_t firstByte(std::uint8_t among) const {
      return word * 4 + std::countr_zero(among);
    }
    /// True if this access and a record are known to store equal values in their common bytes.
    [[nodiscard]] bool storesSameAs(const AccessRecord& record) const;
  };

  /// Where a thread's latest access at one instruction went.
  struct LatestAccess {
    std::uint32_t epoch = 0;
    std::uint32_t copy = 0;
    std::int64_t offset = 0;
  };

  ShadowMemory(const ExecutionPlan& plan, Observations& seen, MemorySpace space, RetentionPolicy retention)
      : plan_(plan), seen_(seen), space_(space), retention_(retention), latest_(plan.code.size()) {}

  /// Catches up with the barriers that the run has passed. Call it first at each event.
  void follow(const RunState& state);

  void forEachWord(const Access& access, auto visit) {
    const std::int64_t end = access.offset + access.bytes;
    const auto value = static_cast<std::uint64_t>(access.value);
    for (std::int64_t from = access.offset; from < end; from = (from | 3) + 1) {
      const std::int64_t count = std::min(end, (from | 3) + 1) - from;
      visit(WordAccess{
          access, cellAt(access, from / 4), from / 4,
          static_cast<std::uint8_t>(((1U << count) - 1) << (from & 3)),
          static_cast<std::uint32_t>(value >> (8 * ((from - access.offset) & 7)) << (8 * (from & 3)))});
    }
  }

  /// True if a record in `list`, a cell's `reads` or `writes`, passes the test.
  bool anyRecord(std::uint32_t list, auto test) const {
    for (; list != 0; list = records_[list].next) {
      if (test(records_[list])) return true;
    }
    return false;
  }

  /// Visits the earlier conflicting accesses that are unordered with `piece` and whose record `matters`.
  void forEachUnordered(const WordAccess& piece, auto matters, auto visit) const {
    for (std::uint32_t list :
         {piece.cell.writes, piece.access.action != Action::Read ? piece.cell.reads : 0}) {
      for (; list != 0; list = records_[list].next) {
        const AccessRecord& record = records_[list];
        if ((record.mask & piece.mask) == 0 || !matters(record)) continue;
        for (const Accessor& earlier : record.accessors) {
          if (earlier.when.time != 0 && !order_->ordered(earlier.when, piece.access.thread))
            visit(record, earlier);
        }
      }
    }
  }

  void add(const WordAccess& piece, HappensBefore::Moment when, std::uint32_t serial = 0);
  /// Marks an asynchronous access as pending; complete() records it.
  static void start(const WordAccess& piece);
  void complete(const WordAccess& piece, HappensBefore::Moment when);
  /// Forgets the accesses that a write covers and happens after, since their races are also the write's.
  void dropCovered(const WordAccess& write);

  void noteLatest(const Access& access, Thread thread);
  /// Each thread's latest access at `pc`; empty if there was none.
  [[nodiscard]] llvm::ArrayRef<LatestAccess> latestAt(Pc pc) const { return latest_[pc]; }
  /// Whether the thread's latest access at the record's instruction went to this word.
  [[nodiscard]] bool tookPart(const AccessRecord& record, Thread thread, const WordAccess& piece) const;

 private:
  [[nodiscard]] std::uint32_t copyOf(const Access& access) const {
    return access.block * plan_.program.shared.size() + access.object;
  }
  ShadowWord& cellAt(const Access& access, std::int64_t word);
  AccessRecord& recordFor(const WordAccess& piece);
  [[nodiscard]] std::size_t slotFor(const AccessRecord& record, HappensBefore::Moment when) const;

  const ExecutionPlan& plan_;
  Observations& seen_;
  MemorySpace space_;
  RetentionPolicy retention_;
  const HappensBefore* order_ = nullptr;
  const ThreadLayout* layout_ = nullptr;
  std::uint32_t epoch_ = 0;
  std::vector<std::vector<ShadowWord>> dense_;  ///< Indexed by copyOf() and word.
  llvm::DenseMap<std::int64_t, ShadowWord> sparse_;
  std::vector<AccessRecord> records_{1};
  std::vector<std::vector<LatestAccess>> latest_;  ///< Indexed by pc and thread.
};

using Accessor = ShadowMemory::Accessor;
using AccessRecord = ShadowMemory::AccessRecord;
using WordAccess = ShadowMemory::WordAccess;

inline bool inOneWarp(Thread a, Thread b) { return a / kWarpSize == b / kWarpSize; }

}  // namespace smemlint::detect
