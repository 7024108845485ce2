#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include "shadow_memory.h"

namespace smemlint::detect {
namespace {

using exec::GlobalAccess;
using ir::Op;
using Record = ShadowMemory::Record;
using Accessor = ShadowMemory::Accessor;
using WordAccess = ShadowMemory::WordAccess;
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

/// Finds witnesses of races on the global buffers that a kernel writes. Flags in those buffers can order
/// accesses.
class GlobalRaces final : public Detector {
 public:
  GlobalRaces(const ExecutionPlan& plan, Observations& seen)
      : Detector(plan, seen),
        epochsOrderBlocks_(canOrderBlocks(plan)),
        shadow_(plan, seen, kGlobalMemory, ShadowMemory::Retention::Sample) {}

  void onConverged(const RunState& runState, llvm::ArrayRef<Thread> threads) override {
    converged_.resize(runState.threadLayout.count());
    for (const Thread thread : threads) converged_[thread] = count_;
  }

  void onGlobal(const RunState& runState, const GlobalAccess& global) override {
    if (std::exchange(epoch_, runState.order.epoch()) != epoch_) beforeEpoch_ = count_;
    ++count_;
    shadow_.follow(runState);
    followFlags(runState, global);
    const ir::Instr& instr = plan.code[global.pc];
    const Access access{.pc = global.pc,
                        .thread = global.thread,
                        .action = writes(instr) ? actionOf(instr) : ir::Action::Read,
                        .hasValue = instr.op == Op::Store && global.value,
                        .bytes = global.bytes,
                        .offset = global.address,
                        .value = global.value.value_or(0)};
    shadow_.forEachWord(access, [&](const WordAccess& piece) {
      check(runState, piece);
      const auto byOtherThread = [&](const Record& store) {
        return store.pc == access.pc && store.mask == piece.mask && store.issuer != access.thread;
      };
      if (shadow_.anyRecord(piece.cell.writes, byOtherThread)) sharedStores_.insert(access.pc);
      shadow_.add(piece, {access.thread, runState.order.now()}, count_);
    });
    shadow_.noteLatest(access, access.thread);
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
    const auto latest = shadow_.latestAt(access.pc);
    wait.repeated |= !latest.empty() && latest[access.thread].offset == access.address;
  }

  /// Whether one block has set a flag since an access, and the other has read it.
  [[nodiscard]] bool hasSignalled(unsigned from, unsigned to, const Accessor& since) const {
    return llvm::any_of(handshakes_[from].lastSent, [&](const auto& sent) {
      const auto read = handshakes_[to].received.find(sent.first);
      return sent.second > since.serial && read != handshakes_[to].received.end() &&
             read->second.count > since.serial;
    });
  }

  /// Whether threads store where they have loaded, and two of them in one place.
  [[nodiscard]] bool isUpdate(Pc load, Pc store) const {
    if (plan.code[load].op != Op::Load || plan.code[store].op != Op::Store || !sharedStores_.contains(store))
      return false;
    std::size_t stores = 0;
    std::size_t updates = 0;
    for (const auto [loaded, stored] : llvm::zip(shadow_.latestAt(load), shadow_.latestAt(store))) {
      stores += stored.offset != 0 ? 1 : 0;
      updates += stored.offset != 0 && loaded.offset == stored.offset ? 1 : 0;
    }
    // A thread may have gone on to load where it found nothing to change.
    return 2 * updates > stores;
  }

  [[nodiscard]] bool isStrong(Pc pc) const {
    return plan.code[pc].op == Op::Atomic || plan.site(pc).isVolatile || plan.site(pc).uncached;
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
  [[nodiscard]] bool isHarmless(const Record& record, const Accessor& earlier,
                                const WordAccess& piece) const {
    const Access& access = piece.access;
    const Thread other = earlier.when.agent;
    const ir::Instr& first = plan.code[record.pc];
    const ir::Instr& second = plan.code[access.pc];
    if (first.op == Op::Store && second.op == Op::Store) return piece.storesSameAs(record);
    if (first.op == Op::Store && second.op == Op::Load) return shadow_.tookPart(record, access.thread, piece);
    if (seedsSwap(record.pc, access.pc) || seedsSwap(access.pc, record.pc)) return true;
    if (first.op != Op::Load || !writes(second)) return false;
    // A lane cannot get past an exchange before its partners have what they loaded for it.
    if (inOneWarp(other, access.thread) && !converged_.empty() &&
        std::min(converged_[other], converged_[access.thread]) >= earlier.serial)
      return true;
    return second.op == Op::Store && shadow_.anyRecord(piece.cell.writes, [&](const Record& store) {
      return store.pc == access.pc && store.pc < record.pc && shadow_.tookPart(store, other, piece) &&
             (!access.hasValue || piece.storesSameAs(store));
    });
  }

  /// Whether an atomic read of this very word has told the block that an earlier write to it is done.
  [[nodiscard]] bool followsByValue(const RunState& runState, const Record& record, const Accessor& earlier,
                                    const Access& access) const {
    const auto& received = handshakes_[runState.threadLayout.blockOf(access.thread)].received;
    const auto read = received.find(access.offset);
    if (read == received.end() || read->second.count <= earlier.serial || !isStrong(record.pc) ||
        plan.code[record.pc].op == Op::Load || plan.code[access.pc].op == Op::Atomic)
      return false;
    return plan.roles[read->second.pc].awaits
               ? !plan.roles[record.pc].awaits
               : (runState.run.controlTaint(plan, access.pc) & exec::kTiming) != 0;
  }

  /// Whether the access cannot be served by a stale cache: it is strong, or its thread has just read the word
  /// so.
  [[nodiscard]] bool seesLatest(const WordAccess& piece) const {
    const Access& access = piece.access;
    if (plan.code[access.pc].op != Op::Store) return isStrong(access.pc);
    const auto isOwnRead = [&](const Record& own) {
      return plan.code[own.pc].op != Op::Store && isStrong(own.pc) &&
             shadow_.tookPart(own, access.thread, piece);
    };
    return shadow_.anyRecord(piece.cell.reads, isOwnRead) || shadow_.anyRecord(piece.cell.writes, isOwnRead);
  }

  void check(const RunState& runState, const WordAccess& piece) {
    const Access& access = piece.access;
    const auto conflicts = [&](const Record& record) {
      return !areCompatible(runState, record.pc, access.pc, /*acrossBlocks=*/true);
    };
    shadow_.forEachUnordered(piece, conflicts, [&](const Record& record, const Accessor& earlier) {
      const Thread other = earlier.when.agent;
      const bool acrossBlocks =
          runState.threadLayout.blockOf(other) != runState.threadLayout.blockOf(access.thread);
      if (other == access.thread || areCompatible(runState, record.pc, access.pc, acrossBlocks) ||
          (earlier.serial <= beforeEpoch_ && (!acrossBlocks || epochsOrderBlocks_)) ||
          isHarmless(record, earlier, piece) || followsByValue(runState, record, earlier, access))
        return;
      const bool heard = runState.signals.hasHeardOf(earlier.when, access.thread);
      if (!heard || !seesLatest(piece)) report(runState, record, earlier, piece, heard);
    });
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

  void report(const RunState& runState, const Record& record, const Accessor& earlier,
              const WordAccess& piece, bool heard) {
    const Access& access = piece.access;
    const ir::Instr& first = plan.code[record.pc];
    const ir::Instr& second = plan.code[access.pc];
    const unsigned from = runState.threadLayout.blockOf(earlier.when.agent);
    const unsigned to = runState.threadLayout.blockOf(access.thread);
    const auto [race, added] =
        seen.observe(from != to ? Kind::GridRace : Kind::GlobalRace, record.pc, access.pc);
    facts::Hazard& hazard = race.hazard;
    if (first.op == Op::Load) racingLoads_.insert(record.pc);
    const bool withinWarp = inOneWarp(earlier.when.agent, access.thread);
    if (!added && (withinWarp || !hazard.withinWarp) && (heard || hazard.lack != Lack::Acquire)) return;
    const std::int64_t byte = piece.firstByte(record.mask & piece.mask);
    hazard.first = eventAt(runState, record.pc, earlier.when.agent, byte);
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
  std::uint32_t epoch_ = 0;
  std::uint32_t beforeEpoch_ = 0;  ///< The count at the start of this epoch.
  ShadowMemory shadow_;
  std::vector<std::uint32_t> converged_;  ///< By thread: the count at its latest exchange.
  llvm::DenseSet<Pc> sharedStores_;       ///< Two threads have come to the same bytes at each.
  std::vector<Handshakes> handshakes_;    ///< By block.
  llvm::DenseSet<Pc> racingLoads_;
  std::set<std::int64_t> counters_;  ///< The words from which threads draw numbers.
  std::map<Pc, Wait> waits_;
};

}  // namespace

std::unique_ptr<Detector> watchGlobalRaces(const ExecutionPlan& plan, Observations& seen) {
  return std::make_unique<GlobalRaces>(plan, seen);
}

}  // namespace smemlint::detect
