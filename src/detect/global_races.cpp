#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include "observers.h"

namespace smemlint::detect {
namespace {

using exec::GlobalAccess;
using exec::Order;
using ir::Op;
using Lack = facts::Hazard::Lack;
using Memory = facts::Event::Memory;

/// Whether anything in the code can order two blocks. If not, a new epoch only means that a loop was
/// shortened.
bool canOrderBlocks(const ExecutionPlan& plan) {
  return plan.usesCluster || llvm::any_of(plan.code, [](const ir::Instr& instr) {
           return llvm::is_contained({Op::Fence, Op::GridBarrier, Op::Opaque}, instr.op) ||
                  (instr.op == Op::Atomic && releases(instr));
         });
}

bool isReceiver(const ir::Instr& instr) { return instr.op == Op::Atomic && instr.result != ir::kNoValue; }

/// Shadow memory for the global buffers that a kernel writes: for each word, who has touched it.
class GlobalRaces final : public Detector {
 public:
  GlobalRaces(const ExecutionPlan& plan, Observations& seen)
      : Detector(plan, seen), epochsOrderBlocks_(canOrderBlocks(plan)), latest_(plan.code.size()) {}

  void onConverged(const RunState& runState, llvm::ArrayRef<Thread> threads) override {
    converged_.resize(runState.threadLayout.count());
    for (const Thread thread : threads) converged_[thread] = count_;
  }

  void onGlobal(const RunState& runState, const GlobalAccess& access) override {
    ++count_;
    followFlags(runState, access);
    const std::int64_t end = access.address + access.bytes;
    const auto value = static_cast<std::uint64_t>(access.value.value_or(0));
    for (std::int64_t from = access.address; from < end; from = (from | 3) + 1) {
      const std::int64_t bytes = std::min(end, (from | 3) + 1) - from;
      const std::uint32_t bits = UINT32_MAX >> (32 - 8 * bytes) << (8 * (from & 3));
      const Piece piece{
          access, from / 4, bits,
          static_cast<std::uint32_t>(value >> (8 * ((from - access.address) & 7)) << (8 * (from & 3))) &
              bits};
      std::uint32_t& head = words_[piece.word];
      for (std::uint32_t i = head; i != kNone; i = records_[i].next)
        check(runState, head, records_[i], piece);
      add(runState, head, piece);
    }
    latest_[access.pc].resize(runState.threadLayout.count());
    latest_[access.pc][access.thread] = access.address;
  }

  bool confirm(const RunState& runState, const exec::Scenario& /*scenario*/, Observation& race) override {
    facts::Hazard& hazard = race.hazard;
    const Taint first = runState.run.coverage[race.first].taint;
    const Taint second = runState.run.coverage[race.second].taint;
    // Where a counter starts is not known, which is of no matter only among the slots of a single one.
    if (((counters_.size() > 1 ? first | second
          : counters_.empty()  ? 0
                               : first ^ second) &
         exec::kTiming) != 0)
      return false;
    const bool firstWrites = writes(plan.code[race.first]);
    hazard.update = firstWrites ? isUpdate(race.second, race.first) : isUpdate(race.first, race.second);
    if (hazard.update && hazard.lack == Lack::Release &&
        llvm::none_of(plan.roles, std::mem_fn(&ir::GlobalRole::awaits)))
      hazard.lack = Lack::Order;
    // Whatever the stores of an update write, its loads race with them.
    if (race.valuesUnknown &&
        llvm::any_of(racingLoads_, [&](Pc load) { return isUpdate(load, race.second); }))
      return false;
    hazard.byData = (race.taint & exec::kThreadData) != 0;
    race.onInitialFlag = llvm::any_of(llvm::make_second_range(waits_), [](const Wait& wait) {
      return wait.sawAssumedValue && !wait.repeated;
    });
    if (hazard.kind == Kind::GridRace) race.taint |= runState.launch.gridTaint();
    if ((first & exec::kData) == 0 || (second & exec::kData) == 0) return true;
    // A scatter through loaded indices is taken for a permutation.
    return !(firstWrites && writes(plan.code[race.second]) && hazard.lack != Lack::Scope) &&
           !(plan.roles[race.first].inRange && plan.roles[race.second].inRange);
  }

 private:
  static constexpr std::uint32_t kNone = 0;
  static constexpr unsigned kMaxRecords = 16;

  /// An access as far as it falls into one word.
  struct Piece {
    const GlobalAccess& access;
    std::int64_t word;
    std::uint32_t bits;
    std::uint32_t value;
  };

  struct Witness {
    Order::Time time = 0;
    std::uint32_t epoch = 0;
    std::uint32_t count = 0;
    std::uint32_t value = 0;
    Thread thread = 0;
  };

  /// The accesses of one instruction to the same bytes: the latest, and the latest before it from another
  /// lane, another warp and another block.
  struct Record {
    std::uint32_t next = kNone;
    Pc pc = 0;
    std::uint32_t bits = 0;
    std::array<Witness, 4> witnesses{};
  };

  struct Receipt {
    std::uint32_t count = 0;
    Pc pc = 0;
  };

  /// What a block has done to flags, by their addresses.
  struct Handshakes {
    std::map<std::int64_t, std::uint32_t> lastSent;
    std::map<std::int64_t, Receipt> received;
  };

  struct Wait {
    bool sawAssumedValue = false;
    bool repeated = false;
  };

  void followFlags(const RunState& runState, const GlobalAccess& access) {
    using enum ir::AtomicKind;
    const ir::GlobalRole& role = plan.roles[access.pc];
    const ir::Instr& instr = plan.code[access.pc];
    handshakes_.resize(runState.threadLayout.blocks);
    if (!role.signals) return;
    Handshakes& block = handshakes_[runState.threadLayout.blockOf(access.thread)];
    if (writes(instr)) block.lastSent[access.address] = count_;
    if (!isReceiver(instr)) return;
    block.received[access.address] = {count_, access.pc};
    if (!role.awaits && llvm::is_contained({Add, Sub, Inc, Dec}, instr.as<ir::AtomicKind>()))
      counters_.insert(access.address);
    if (!role.awaits || !llvm::is_contained({Load, Add}, instr.as<ir::AtomicKind>())) return;
    Wait& wait = waits_[access.pc];
    wait.sawAssumedValue |= access.initial && ir::decode(access.address).space != ir::Space::Variable;
    wait.repeated |= !latest_[access.pc].empty() && latest_[access.pc][access.thread] == access.address;
  }

  /// Whether one block has set a flag since an access, and the other has read it.
  [[nodiscard]] bool hasSignalled(unsigned from, unsigned to, const Witness& since) const {
    return llvm::any_of(handshakes_[from].lastSent, [&](const auto& sent) {
      const auto read = handshakes_[to].received.find(sent.first);
      return sent.second > since.count && read != handshakes_[to].received.end() &&
             read->second.count > since.count;
    });
  }

  /// Whether threads store where they have loaded, and two of them in one place.
  [[nodiscard]] bool isUpdate(Pc load, Pc store) const {
    if (plan.code[load].op != Op::Load || plan.code[store].op != Op::Store || !sharedStores_.contains(store))
      return false;
    std::size_t stores = 0;
    std::size_t updates = 0;
    for (const auto [loaded, stored] : llvm::zip(latest_[load], latest_[store])) {
      stores += stored != 0 ? 1 : 0;
      updates += stored != 0 && loaded == stored ? 1 : 0;
    }
    // A thread may have gone on to load where it found nothing to change.
    return 2 * updates > stores;
  }

  [[nodiscard]] bool isStrong(Pc pc) const {
    return plan.code[pc].op == Op::Atomic || plan.site(pc).isVolatile || plan.site(pc).uncached;
  }

  /// Whether the thread's latest access at the record's instruction went to this word.
  [[nodiscard]] bool tookPart(const Record& record, Thread thread, const Piece& piece) const {
    if (latest_[record.pc].empty()) return false;
    const std::int64_t distance =
        piece.word * 4 + std::countr_zero(record.bits) / 8 - latest_[record.pc][thread];
    return 0 <= distance && distance < sizeOf(plan.code[record.pc].type);
  }

  template <typename Test>
  bool anyRecord(std::uint32_t head, Test test) const {
    for (; head != kNone; head = records_[head].next) {
      if (test(records_[head])) return true;
    }
    return false;
  }

  /// A volatile store is how a flag is set, or a lock given up, without an atomic.
  [[nodiscard]] bool areCompatible(const RunState& runState, Pc a, Pc b, bool acrossBlocks) const {
    const auto isAtomicForOther = [&](Pc pc, Pc other) {
      const ir::Instr& instr = plan.code[pc];
      return instr.op == Op::Atomic
                 ? !acrossBlocks || runState.signals.crossesBlocks(instr)
                 : instr.op == Op::Store && plan.site(pc).isVolatile && plan.roles[other].awaits;
    };
    return isAtomicForOther(a, b) && isAtomicForOther(b, a);
  }

  /// A swap checks the value that it is seeded with.
  [[nodiscard]] bool seedsSwap(Pc load, Pc swap) const {
    return plan.code[load].op == Op::Load && isStrong(load) && plan.code[swap].op == Op::Atomic &&
           plan.code[swap].as<ir::AtomicKind>() == ir::AtomicKind::Cas;
  }

  /// Stores of one value are tolerated, and so is a read by a thread that has stored that value itself.
  [[nodiscard]] bool isHarmless(std::uint32_t head, const Record& record, const Witness& earlier,
                                const Piece& piece) const {
    const GlobalAccess& access = piece.access;
    const ir::Instr& first = plan.code[record.pc];
    const ir::Instr& second = plan.code[access.pc];
    const auto storesSame = [&](const Record& store, std::uint32_t value) {
      return plan.code[store.pc].op == Op::Store && carriesValue(plan.code[store.pc]) &&
             ((store.witnesses[0].value ^ value) & store.bits & piece.bits) == 0;
    };
    if (first.op == Op::Store && second.op == Op::Store)
      return carriesValue(first) && access.value &&
             ((earlier.value ^ piece.value) & record.bits & piece.bits) == 0;
    if (first.op == Op::Store && second.op == Op::Load) return tookPart(record, access.thread, piece);
    if (seedsSwap(record.pc, access.pc) || seedsSwap(access.pc, record.pc)) return true;
    if (first.op != Op::Load || !writes(second)) return false;
    // A lane cannot get past an exchange before its partners have what they loaded for it.
    if (earlier.thread / kWarpSize == access.thread / kWarpSize && !converged_.empty() &&
        std::min(converged_[earlier.thread], converged_[access.thread]) >= earlier.count)
      return true;
    return second.op == Op::Store && anyRecord(head, [&](const Record& store) {
             return store.pc == access.pc && store.pc < record.pc && tookPart(store, earlier.thread, piece) &&
                    (!access.value || storesSame(store, piece.value));
           });
  }

  /// Whether an atomic read of this very word has told the block that an earlier write to it is done.
  [[nodiscard]] bool followsByValue(const RunState& runState, const Record& record, const Witness& earlier,
                                    const GlobalAccess& access) const {
    const auto& received = handshakes_[runState.threadLayout.blockOf(access.thread)].received;
    const auto read = received.find(access.address);
    if (read == received.end() || read->second.count <= earlier.count || !isStrong(record.pc) ||
        plan.code[record.pc].op == Op::Load || plan.code[access.pc].op == Op::Atomic)
      return false;
    return plan.roles[read->second.pc].awaits
               ? !plan.roles[record.pc].awaits
               : (runState.run.controlTaint(plan, access.pc) & exec::kTiming) != 0;
  }

  /// Whether the access cannot be served by a stale cache: it is strong, or its thread has just read the word
  /// so.
  [[nodiscard]] bool seesLatest(std::uint32_t head, const Piece& piece) const {
    const GlobalAccess& access = piece.access;
    if (plan.code[access.pc].op != Op::Store) return isStrong(access.pc);
    return anyRecord(head, [&](const Record& own) {
      return plan.code[own.pc].op != Op::Store && isStrong(own.pc) && tookPart(own, access.thread, piece);
    });
  }

  void check(const RunState& runState, std::uint32_t head, const Record& record, const Piece& piece) {
    const GlobalAccess& access = piece.access;
    if ((record.bits & piece.bits) == 0 || !(writes(plan.code[record.pc]) || writes(plan.code[access.pc])))
      return;
    for (const Witness& earlier : record.witnesses) {
      if (earlier.time == 0 || earlier.thread == access.thread) continue;
      const bool acrossBlocks =
          runState.threadLayout.blockOf(earlier.thread) != runState.threadLayout.blockOf(access.thread);
      const Order::Moment when{earlier.thread, earlier.time};
      if (areCompatible(runState, record.pc, access.pc, acrossBlocks) ||
          (earlier.epoch != runState.order.epoch() && (!acrossBlocks || epochsOrderBlocks_)) ||
          runState.order.ordered(when, access.thread) || isHarmless(head, record, earlier, piece) ||
          followsByValue(runState, record, earlier, access))
        continue;
      const bool heard = runState.signals.hasHeardOf(when, access.thread);
      if (!heard || !seesLatest(head, piece)) report(runState, record, earlier, piece, heard);
    }
  }

  void add(const RunState& runState, std::uint32_t& head, const Piece& piece) {
    const GlobalAccess& access = piece.access;
    std::uint32_t own = head;
    unsigned count = 0;
    for (; own != kNone && (records_[own].pc != access.pc || records_[own].bits != piece.bits);
         own = records_[own].next)
      ++count;
    if (own == kNone && count >= kMaxRecords) {
      seen.forgotten.insert(access.pc);
      return;
    }
    if (own == kNone) {
      records_.push_back({head, access.pc, piece.bits});
      own = head = static_cast<std::uint32_t>(records_.size() - 1);
    }
    auto& witnesses = records_[own].witnesses;
    if (const Witness before = witnesses[0]; before.time != 0 && before.thread != access.thread) {
      witnesses.at(
          runState.threadLayout.blockOf(before.thread) != runState.threadLayout.blockOf(access.thread) ? 3
          : before.thread / kWarpSize != access.thread / kWarpSize                                     ? 2
                                                                   : 1) = before;
      sharedStores_.insert(access.pc);
    }
    witnesses[0] = {runState.order.now(), runState.order.epoch(), count_, piece.value, access.thread};
  }

  [[nodiscard]] facts::Event eventAt(const RunState& runState, Pc pc, Thread thread,
                                     std::int64_t byte) const {
    const ir::Address address = ir::decode(byte);
    const ir::Instr& instr = plan.code[pc];
    facts::Event event{.action = writes(instr) ? actionOf(instr) : ir::Action::Read,
                       .thread = thread,
                       .memory = Memory::Unnamed,
                       .object = address.object,
                       .offset = address.offset};
    const auto parameter = plan.roles[pc].parameter.value_or(address.object);
    const auto& arguments = runState.launch.arguments;
    if (address.space == ir::Space::Variable) {
      event.memory = Memory::Variable;
    } else if (parameter < arguments.size() &&
               ir::decode(arguments[parameter].bits).object == address.object) {
      event.memory = Memory::Parameter;
      event.object = parameter;
      event.offset = byte - arguments[parameter].bits;
    }
    return event;
  }

  void report(const RunState& runState, const Record& record, const Witness& earlier, const Piece& piece,
              bool heard) {
    const GlobalAccess& access = piece.access;
    const ir::Instr& first = plan.code[record.pc];
    const ir::Instr& second = plan.code[access.pc];
    const unsigned from = runState.threadLayout.blockOf(earlier.thread);
    const unsigned to = runState.threadLayout.blockOf(access.thread);
    const auto [race, added] =
        seen.observe(from != to ? Kind::GridRace : Kind::GlobalRace, record.pc, access.pc);
    facts::Hazard& hazard = race.hazard;
    if (first.op == Op::Load) racingLoads_.insert(record.pc);
    const bool withinWarp = earlier.thread / kWarpSize == access.thread / kWarpSize;
    if (!added && (withinWarp || !hazard.withinWarp) && (heard || hazard.lack != Lack::Acquire)) return;
    const std::int64_t byte = piece.word * 4 + std::countr_zero(record.bits & piece.bits) / 8;
    hazard.first = eventAt(runState, record.pc, earlier.thread, byte);
    hazard.second = eventAt(runState, access.pc, access.thread, byte);
    hazard.withinWarp = withinWarp;
    const bool signalled = (runState.run.conditionTaint & exec::kTiming) != 0 &&
                           hasSignalled(from, to, earlier) && !isReceiver(first) && !isReceiver(second);
    hazard.lack = heard                                               ? Lack::Acquire
                  : first.op == Op::Atomic && second.op == Op::Atomic ? Lack::Scope
                  : signalled                                         ? Lack::Release
                                                                      : Lack::Order;
    race.valuesUnknown =
        first.op == Op::Store && second.op == Op::Store && !(carriesValue(first) && carriesValue(second));
  }

  bool epochsOrderBlocks_;
  std::uint32_t count_ = 0;  ///< Numbers the accesses.
  llvm::DenseMap<std::int64_t, std::uint32_t> words_;
  std::vector<Record> records_{1};
  std::vector<std::vector<std::int64_t>> latest_;  ///< Addresses, by instruction and thread.
  std::vector<std::uint32_t> converged_;           ///< By thread: the count at its latest exchange.
  llvm::DenseSet<Pc> sharedStores_;                ///< Two threads have come to the same bytes at each.
  std::vector<Handshakes> handshakes_;             ///< By block.
  llvm::DenseSet<Pc> racingLoads_;
  std::set<std::int64_t> counters_;  ///< The words from which threads draw numbers.
  std::map<Pc, Wait> waits_;
};

}  // namespace

std::unique_ptr<Detector> watchGlobalRaces(const ExecutionPlan& plan, Observations& seen) {
  return std::make_unique<GlobalRaces>(plan, seen);
}

}  // namespace smemlint::detect
