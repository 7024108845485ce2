#include <llvm/ADT/DenseSet.h>

#include "shadow_memory.h"

namespace smemlint::detect {
namespace {

using MissingSync = facts::Hazard::MissingSync;
using Memory = facts::Event::Memory;

/// True if the code has an instruction that can order accesses of different blocks.
bool canOrderBlocks(const ExecutionPlan& plan) {
  return plan.usesCluster || llvm::any_of(plan.code, [](const Instr& instr) {
           return llvm::is_contained({Op::Fence, Op::GridBarrier, Op::Opaque}, instr.op) ||
                  (instr.op == Op::Atomic && releases(instr));
         });
}

bool isReceiver(const Instr& instr) { return instr.op == Op::Atomic && instr.result != ir::kNoValue; }

class GlobalRaceDetector final : public Detector {
 public:
  GlobalRaceDetector(const ExecutionPlan& plan, Observations& seen)
      : Detector(plan, seen),
        epochsOrderBlocks_(canOrderBlocks(plan)),
        shadow_(plan, seen, kGlobalMemory, ShadowMemory::RetentionPolicy::Sample) {}

  void onConverged(const RunState& state, ThreadSpan threads) override {
    converged_.resize(state.threadLayout.count());
    for (const Thread thread : threads) converged_[thread] = count_;
  }

  void onGlobal(const RunState& state, const GlobalAccess& global) override {
    if (std::exchange(epoch_, state.order.epoch()) != epoch_) beforeEpoch_ = count_;
    ++count_;
    shadow_.follow(state);
    followFlags(state, global);
    const Instr& instr = plan.code[global.pc];
    const Access access{.pc = global.pc,
                        .thread = global.thread,
                        .action = writes(instr) ? actionOf(instr) : Action::Read,
                        .hasValue = instr.op == Op::Store && global.value,
                        .bytes = global.bytes,
                        .offset = global.address,
                        .value = global.value.value_or(0)};
    shadow_.forEachWord(access, [&](const WordAccess& piece) {
      check(state, piece);
      const auto byOtherThread = [&](const AccessRecord& store) {
        return store.pc == access.pc && store.mask == piece.mask && store.issuer != access.thread;
      };
      if (shadow_.anyRecord(piece.cell.writes, byOtherThread)) sharedStores_.insert(access.pc);
      shadow_.add(piece, {access.thread, state.order.now()}, count_);
    });
    shadow_.noteLatest(access, access.thread);
  }

  bool confirm(const RunState& state, const Scenario&, Observation& race) override {
    facts::Hazard& hazard = race.hazard;
    const Taint first = state.run.coverage[race.first].taint;
    const Taint second = state.run.coverage[race.second].taint;
    // An address from an atomic counter has an unknown base, so compare it only with one from the same
    // counter.
    if (((counters_.size() > 1 ? first | second : counters_.empty() ? 0 : first ^ second) & kTiming) != 0)
      return false;
    const bool firstWrites = writes(plan.code[race.first]);
    hazard.update = firstWrites ? isUpdate(race.second, race.first) : isUpdate(race.first, race.second);
    if (hazard.update && hazard.lack == MissingSync::Release &&
        llvm::none_of(plan.roles, std::mem_fn(&ir::GlobalAccessRole::awaits)))
      hazard.lack = MissingSync::Order;
    // Drop the write-write race of a read-modify-write whose read-write race is reported.
    if (race.valuesUnknown &&
        llvm::any_of(racingLoads_, [&](Pc load) { return isUpdate(load, race.second); }))
      return false;
    hazard.byData = (race.taint & kThreadData) != 0;
    race.onInitialFlag = llvm::any_of(llvm::make_second_range(waits_), [](const FlagWait& wait) {
      return wait.sawAssumedValue && !wait.repeated;
    });
    if (hazard.kind == Kind::GridRace) race.taint |= state.launch.gridTaint();
    if ((first & kData) == 0 || (second & kData) == 0) return true;
    // Assume that stores through loaded indices are a permutation.
    return !(firstWrites && writes(plan.code[race.second]) && hazard.lack != MissingSync::Scope) &&
           !(plan.roles[race.first].inRange && plan.roles[race.second].inRange);
  }

 private:
  struct FlagRead {
    std::uint32_t count = 0;
    Pc pc = 0;
  };

  /// A block's latest writes and reads of flags, by address.
  struct FlagTraffic {
    std::map<std::int64_t, std::uint32_t> lastSent;
    std::map<std::int64_t, FlagRead> received;
  };

  struct FlagWait {
    bool sawAssumedValue = false;
    bool repeated = false;
  };

  void followFlags(const RunState& state, const GlobalAccess& access) {
    using enum ir::AtomicKind;
    const ir::GlobalAccessRole& role = plan.roles[access.pc];
    const Instr& instr = plan.code[access.pc];
    traffic_.resize(state.threadLayout.blocks);
    if (!role.signals) return;
    FlagTraffic& block = traffic_[state.blockOf(access.thread)];
    if (writes(instr)) block.lastSent[access.address] = count_;
    if (!isReceiver(instr)) return;
    block.received[access.address] = {count_, access.pc};
    if (!role.awaits && llvm::is_contained({Add, Sub, Inc, Dec}, instr.as<ir::AtomicKind>()))
      counters_.insert(access.address);
    if (!role.awaits || !llvm::is_contained({Load, Add}, instr.as<ir::AtomicKind>())) return;
    FlagWait& wait = waits_[access.pc];
    wait.sawAssumedValue |= access.initial && ir::decode(access.address).space != ir::Space::Variable;
    const auto latest = shadow_.latestAt(access.pc);
    wait.repeated |= !latest.empty() && latest[access.thread].offset == access.address;
  }

  /// Whether one block has set a flag since an access, and the other has read it.
  [[nodiscard]] bool hasSignalled(unsigned from, unsigned to, const Accessor& since) const {
    return llvm::any_of(traffic_[from].lastSent, [&](const auto& sent) {
      const auto read = traffic_[to].received.find(sent.first);
      return sent.second > since.serial && read != traffic_[to].received.end() &&
             read->second.count > since.serial;
    });
  }

  /// True if the load and store form a read-modify-write that two threads apply to one address.
  [[nodiscard]] bool isUpdate(Pc load, Pc store) const {
    if (plan.code[load].op != Op::Load || plan.code[store].op != Op::Store || !sharedStores_.contains(store))
      return false;
    std::size_t stores = 0;
    std::size_t updates = 0;
    for (const auto [loaded, stored] : llvm::zip(shadow_.latestAt(load), shadow_.latestAt(store))) {
      stores += stored.offset != 0 ? 1 : 0;
      updates += stored.offset != 0 && loaded.offset == stored.offset ? 1 : 0;
    }
    // A majority suffices, since a thread may load again without storing.
    return 2 * updates > stores;
  }

  [[nodiscard]] bool isStrong(Pc pc) const {
    return plan.code[pc].op == Op::Atomic || plan.site(pc).isVolatile || plan.site(pc).uncached;
  }

  /// True if two accesses are mutually atomic. A volatile store to an awaited flag or lock counts as atomic.
  [[nodiscard]] bool areCompatible(const RunState& state, Pc a, Pc b, bool acrossBlocks) const {
    const auto isAtomicForOther = [&](Pc pc, Pc other) {
      const Instr& instr = plan.code[pc];
      return instr.op == Op::Atomic
                 ? !acrossBlocks || state.signals.crossesBlocks(instr)
                 : instr.op == Op::Store && plan.site(pc).isVolatile && plan.roles[other].awaits;
    };
    return isAtomicForOther(a, b) && isAtomicForOther(b, a);
  }

  /// True if a load only seeds a compare-and-swap, which rechecks the value.
  [[nodiscard]] bool seedsSwap(Pc load, Pc swap) const {
    return plan.code[load].op == Op::Load && isStrong(load) && plan.code[swap].op == Op::Atomic &&
           plan.code[swap].as<ir::AtomicKind>() == ir::AtomicKind::Cas;
  }

  /// True for two stores of one value, or a read by a thread that stored that value.
  [[nodiscard]] bool isHarmless(const AccessRecord& record, const Accessor& earlier,
                                const WordAccess& piece) const {
    const Access& access = piece.access;
    const Thread other = earlier.when.agent;
    const Instr& first = plan.code[record.pc];
    const Instr& second = plan.code[access.pc];
    if (first.op == Op::Store && second.op == Op::Store) return piece.storesSameAs(record);
    if (first.op == Op::Store && second.op == Op::Load) return shadow_.tookPart(record, access.thread, piece);
    if (seedsSwap(record.pc, access.pc) || seedsSwap(access.pc, record.pc)) return true;
    if (first.op != Op::Load || !writes(second)) return false;
    // A warp exchange orders the partner lanes' earlier loads before this store.
    if (inOneWarp(other, access.thread) && !converged_.empty() &&
        std::min(converged_[other], converged_[access.thread]) >= earlier.serial)
      return true;
    return second.op == Op::Store && shadow_.anyRecord(piece.cell.writes, [&](const AccessRecord& store) {
      return store.pc == access.pc && store.pc < record.pc && shadow_.tookPart(store, other, piece) &&
             (!access.hasValue || piece.storesSameAs(store));
    });
  }

  /// True if the block has seen the earlier write through an atomic read of the same word.
  [[nodiscard]] bool followsByValue(const RunState& state, const AccessRecord& record,
                                    const Accessor& earlier, const Access& access) const {
    const auto& received = traffic_[state.blockOf(access.thread)].received;
    const auto read = received.find(access.offset);
    if (read == received.end() || read->second.count <= earlier.serial || !isStrong(record.pc) ||
        plan.code[record.pc].op == Op::Load || plan.code[access.pc].op == Op::Atomic)
      return false;
    return plan.roles[read->second.pc].awaits ? !plan.roles[record.pc].awaits
                                              : (state.run.controlTaint(plan, access.pc) & kTiming) != 0;
  }

  /// True if the access cannot hit a stale cache: it is strong in PTX's sense, such as atomic or volatile, or
  /// a store after its thread's own strong read.
  [[nodiscard]] bool seesLatest(const WordAccess& piece) const {
    const Access& access = piece.access;
    if (plan.code[access.pc].op != Op::Store) return isStrong(access.pc);
    const auto isOwnRead = [&](const AccessRecord& own) {
      return plan.code[own.pc].op != Op::Store && isStrong(own.pc) &&
             shadow_.tookPart(own, access.thread, piece);
    };
    return shadow_.anyRecord(piece.cell.reads, isOwnRead) || shadow_.anyRecord(piece.cell.writes, isOwnRead);
  }

  void check(const RunState& state, const WordAccess& piece) {
    const Access& access = piece.access;
    const auto conflicts = [&](const AccessRecord& record) {
      return !areCompatible(state, record.pc, access.pc, /*acrossBlocks=*/true);
    };
    shadow_.forEachUnordered(piece, conflicts, [&](const AccessRecord& record, const Accessor& earlier) {
      const Thread other = earlier.when.agent;
      const bool acrossBlocks = state.blockOf(other) != state.blockOf(access.thread);
      if (other == access.thread || areCompatible(state, record.pc, access.pc, acrossBlocks) ||
          (earlier.serial <= beforeEpoch_ && (!acrossBlocks || epochsOrderBlocks_)) ||
          isHarmless(record, earlier, piece) || followsByValue(state, record, earlier, access))
        return;
      const bool heard = state.signals.hasHeardOf(earlier.when, access.thread);
      if (!heard || !seesLatest(piece)) report(state, record, earlier, piece, heard);
    });
  }

  [[nodiscard]] facts::Event eventAt(const RunState& state, Pc pc, Thread thread, std::int64_t byte) const {
    const ir::Address address = ir::decode(byte);
    const Instr& instr = plan.code[pc];
    facts::Event event{.action = writes(instr) ? actionOf(instr) : Action::Read,
                       .thread = thread,
                       .memory = Memory::Unnamed,
                       .object = address.object,
                       .offset = address.offset};
    const auto parameter = plan.roles[pc].parameter.value_or(address.object);
    const auto& arguments = state.launch.arguments;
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

  void report(const RunState& state, const AccessRecord& record, const Accessor& earlier,
              const WordAccess& piece, bool heard) {
    const Access& access = piece.access;
    const Instr& first = plan.code[record.pc];
    const Instr& second = plan.code[access.pc];
    const unsigned from = state.blockOf(earlier.when.agent);
    const unsigned to = state.blockOf(access.thread);
    const auto [race, added] =
        seen.observe(from != to ? Kind::GridRace : Kind::GlobalRace, record.pc, access.pc);
    facts::Hazard& hazard = race.hazard;
    if (first.op == Op::Load) racingLoads_.insert(record.pc);
    const bool withinWarp = inOneWarp(earlier.when.agent, access.thread);
    if (!added && (withinWarp || !hazard.withinWarp) && (heard || hazard.lack != MissingSync::Acquire))
      return;
    const std::int64_t byte = piece.firstByte(record.mask & piece.mask);
    hazard.first = eventAt(state, record.pc, earlier.when.agent, byte);
    hazard.second = eventAt(state, access.pc, access.thread, byte);
    hazard.withinWarp = withinWarp;
    const bool signalled = (state.run.conditionTaint & kTiming) != 0 && hasSignalled(from, to, earlier) &&
                           !isReceiver(first) && !isReceiver(second);
    hazard.lack = heard                                               ? MissingSync::Acquire
                  : first.op == Op::Atomic && second.op == Op::Atomic ? MissingSync::Scope
                  : signalled                                         ? MissingSync::Release
                                                                      : MissingSync::Order;
    race.valuesUnknown =
        first.op == Op::Store && second.op == Op::Store && !(carriesValue(first) && carriesValue(second));
  }

  bool epochsOrderBlocks_;
  std::uint32_t count_ = 0;  ///< The serial number of the latest access.
  std::uint32_t epoch_ = 0;
  std::uint32_t beforeEpoch_ = 0;  ///< `count_` at the start of this epoch.
  ShadowMemory shadow_;
  std::vector<std::uint32_t> converged_;  ///< `count_` at each thread's latest shuffle or vote.
  llvm::DenseSet<Pc> sharedStores_;       ///< The stores at which two threads hit the same bytes.
  std::vector<FlagTraffic> traffic_;      ///< Indexed by block.
  llvm::DenseSet<Pc> racingLoads_;
  std::set<std::int64_t> counters_;  ///< The addresses of atomic counters.
  std::map<Pc, FlagWait> waits_;
};

}  // namespace

std::unique_ptr<Detector> watchGlobalRaces(const ExecutionPlan& plan, Observations& seen) {
  return std::make_unique<GlobalRaceDetector>(plan, seen);
}

}  // namespace smemlint::detect
