#include "deferred_accesses.h"
#include "shadow_memory.h"

namespace smemlint::detect {
namespace {

class RaceDetector final : public Detector {
 public:
  RaceDetector(const ExecutionPlan& plan, Observations& seen)
      : Detector(plan, seen),
        shadow_(plan, seen, kSharedMemory, ShadowMemory::RetentionPolicy::Sample),
        deferred_(plan) {}

  void onShared(const RunState& state, const SharedAccessBatch& step) override {
    shadow_.follow(state);
    const Instr& instr = plan.code[step.pc];
    racingLane_.reset();
    if (!deferred_.defer(state, step.accesses, std::bind_front(&RaceDetector::catchUp, this))) {
      for (const Access& access : step.accesses) enter(state.order, instr, access);
    }
    if (isContract(instr)) return;
    for (const Thread thread : step.alike) shadow_.noteLatest(step.accesses.front(), thread);
  }

  void onCompleted(const RunState& state, const Access& access, HappensBefore::Moment when) override {
    shadow_.follow(state);
    deferred_.complete(state, access, std::bind_front(&RaceDetector::catchUp, this));
    shadow_.forEachWord(access, [&](const WordAccess& piece) { shadow_.complete(piece, when); });
  }

  bool confirm(const RunState& state, const Scenario& scenario, Observation& race) override {
    facts::Hazard& hazard = race.hazard;
    if (hazard.kind != Kind::Race) return true;
    const auto byData = [](Taint taint) { return (taint & kThreadData) != 0; };
    const bool firstLoaded = byData(state.run.coverage[race.first].taint);
    const bool secondLoaded = byData(state.run.coverage[race.second].taint);
    hazard.byData = byData(race.taint);
    // Other sample data, such as negative indices, may break the kernel's unstated preconditions.
    if ((firstLoaded || secondLoaded) && scenario.data != Scenario::DataPattern::Tame) return false;
    // Assume that stores through loaded indices are a permutation.
    const bool bothWrite = hazard.first.action != Action::Read && hazard.second.action != Action::Read;
    const bool scatters = firstLoaded && secondLoaded && bothWrite && !hazard.update;
    if (scatters) seen.scatters.insert(race.second);
    return !scatters;
  }

 private:
  /// Checks and records an access. A library collective's use of its storage is checked at its start and
  /// recorded at its end.
  void enter(const HappensBefore& order, const Instr& instr, const Access& access) {
    if (placesMbarrier(instr)) return;
    const bool isReal = !isContract(instr);
    if (isReal) shadow_.noteLatest(access, access.thread);
    copied_ |= isAsync(instr);
    shadow_.forEachWord(access, [&](const WordAccess& piece) {
      if (isReal || writes(instr)) check(order, piece);
      if (!isAsync(instr) && (isReal || !writes(instr))) shadow_.add(piece, {access.thread, order.now()});
      if (isAsync(instr) && !access.checksOnly) ShadowMemory::start(piece);
    });
  }

  void catchUp(const Access& access, HappensBefore::Time time) {
    if (!isContract(plan.code[access.pc])) shadow_.noteLatest(access, access.thread);
    shadow_.forEachWord(access, [&](const WordAccess& piece) { shadow_.add(piece, {access.thread, time}); });
  }

  void checkPending(const WordAccess& piece) {
    const Access& access = piece.access;
    const exec::Step copy = piece.cell.pendingCopy;
    const exec::Step read = piece.cell.pendingRead;
    // Two pending copies race only if both are bulk copies: cp.async often copies the same bytes twice.
    const auto isBulkCopy = [&](Pc pc) {
      return plan.code[pc].as<ir::AsyncKind>() != ir::AsyncKind::Copy &&
             plan.code[pc].ordering == ir::Ordering::Usual;
    };
    if (copy.pc != ir::kNoPc && (access.action != Action::Copy ||
                                 (copy.pc != access.pc && isBulkCopy(access.pc) && isBulkCopy(copy.pc))))
      report(copy.pc, Action::Copy, copy.thread, piece.mask, piece).hazard.pending = true;
    if (piece.cell.pendingReads != 0 && access.action != Action::Read)
      report(read.pc, Action::Read, read.thread, piece.mask, piece).hazard.pending = true;
  }

  void check(const HappensBefore& order, const WordAccess& piece) {
    const Access& access = piece.access;
    checkPending(piece);
    // Once the lanes of one warp race at this step, those of the other warps would add nothing to the
    // finding.
    const bool repeatsWarp = racingLane_ && !piece.cell.manyWarps && !inOneWarp(*racingLane_, access.thread);
    if ((!piece.cell.manyThreads || repeatsWarp) && !copied_) return;
    const auto conflicts = [&](const AccessRecord& record) {
      return record.action != access.action || access.action == Action::Write;
    };
    shadow_.forEachUnordered(piece, conflicts, [&](const AccessRecord& record, Accessor earlier) {
      const bool byThread = order.isThread(earlier.when.agent);
      if (byThread && isHarmless(record, earlier.when.agent, piece)) return;
      Observation& race =
          report(record.pc, record.action, byThread ? earlier.when.agent : record.issuer, record.mask, piece);
      const bool stores = plan.code[record.pc].op == Op::Store && plan.code[access.pc].op == Op::Store;
      race.valuesUnknown |= stores && !(record.hasValue && access.hasValue);
    });
    if (access.action == Action::Write) markUpdates(piece);
  }

  /// Marks a race as a read-modify-write, but only if two threads execute the store, and the load stands
  /// before it.
  void markUpdates(const WordAccess& piece) {
    const Access& access = piece.access;
    const auto byOtherThread = [&](const AccessRecord& store) {
      return store.pc == access.pc && (store.mask & piece.mask) != 0 &&
             store.accessors.front().when.agent != access.thread;
    };
    if (plan.site(access.pc).collective || !shadow_.anyRecord(piece.cell.writes, byOtherThread)) return;
    shadow_.anyRecord(piece.cell.reads, [&](const AccessRecord& read) {
      auto* race = seen.hazards.find({ir::mode(Kind::Race), read.pc, access.pc});
      if (race != seen.hazards.end() && read.pc < access.pc)
        race->second.hazard.update |= shadow_.tookPart(read, access.thread, piece);
      return false;
    });
  }

  /// True for two writes of one value, or a read by a thread that wrote that value.
  [[nodiscard]] bool isHarmless(const AccessRecord& record, Thread other, const WordAccess& piece) const {
    const Access& access = piece.access;
    if (record.action == Action::Write && access.action == Action::Write) return piece.storesSameAs(record);
    if (record.action == Action::Write && access.action == Action::Read)
      return shadow_.tookPart(record, access.thread, piece);
    return record.action == Action::Read && access.silent &&
           shadow_.anyRecord(piece.cell.writes, [&](const AccessRecord& store) {
             return store.action == Action::Write && shadow_.tookPart(store, other, piece);
           });
  }

  Observation& report(Pc pc, Action action, Thread thread, std::uint8_t mask, const WordAccess& piece) {
    const Access& access = piece.access;
    const auto [race, added] = seen.observe(Kind::Race, pc, access.pc);
    const bool withinWarp = inOneWarp(thread, access.thread);
    if (withinWarp) racingLane_ = thread;
    if (added || (race.hazard.withinWarp && !withinWarp)) {
      const std::int64_t byte = piece.firstByte(mask & piece.mask);
      const auto event = [&](Pc at, Action done, Thread by) {
        return facts::Event{.action = isAsyncRead(plan.code[at]) ? Action::AsyncRead : done,
                            .thread = by,
                            .object = access.object,
                            .owner = access.block,
                            .offset = byte};
      };
      race.hazard.first = event(pc, action, thread);
      race.hazard.second = event(access.pc, access.action, access.thread);
      race.hazard.withinWarp = withinWarp;
      race.when = seen.now;
    }
    return race;
  }

  ShadowMemory shadow_;
  DeferredAccesses deferred_;
  std::optional<Thread> racingLane_;  ///< One that races with its own warp in the present step.
  bool copied_ = false;               ///< Only with asynchronous copies can a thread race with itself.
};

}  // namespace

std::unique_ptr<Detector> watchRaces(const ExecutionPlan& plan, Observations& seen) {
  return std::make_unique<RaceDetector>(plan, seen);
}

}  // namespace smemlint::detect
