#include <llvm/ADT/BitVector.h>

#include "mbarrier.h"
#include "mechanism.h"
#include "phase_timing.h"

namespace smemlint::exec {
namespace {

using Kind = ir::BarrierFault::Kind;

/// A thread yields after this many failed tests. The first half fail even if the phase is over, as PTX
/// allows.
constexpr unsigned kMaxTests = 32;

/// The mbarrier instructions. Each mbarrier is an agent in the vector clocks, and ticks when a phase ends.
class Mbarriers final : public SyncMechanism {
 public:
  explicit Mbarriers(State& state) : SyncMechanism(state), failedTests_(state.layout.count()) {}

  void arrive(const Instr& instr) override {
    Scheduler& scheduler = state.scheduler;
    for (const Thread thread : scheduler.running) state.registers.scratch[thread] = execute(instr, thread);
    const auto isStarved = [&](Thread thread) { return failedTests_[thread] > kMaxTests; };
    if (instr.op != Op::MbarrierWait) {
      state.registers.assignScratch(instr.result, 0);
      if (instr.op == Op::MbarrierTest && llvm::all_of(scheduler.running, isStarved)) scheduler.parkAll();
      return;
    }
    scheduler.park([&](Thread thread) { return !passes(instr, thread); });
    acquire(instr, scheduler.running);
  }

  bool wake() override {
    std::map<Pc, Threads> passed;
    resume(Op::MbarrierWait, [&](const Instr& wait, Thread thread) {
      return passes(wait, thread) && (passed[state.plan.pcOf(wait)].push_back(thread), true);
    });
    for (const auto& [pc, threads] : passed) acquire(state.plan.code[pc], threads);
    // Resume polling threads when any phase ends, since they may poll several barriers.
    const bool hasNews = std::exchange(phasesSeen_, phases_) != phases_;
    const Threads testers = hasNews ? resume(Op::MbarrierTest) : Threads();
    for (const Thread thread : testers) failedTests_[thread] = kMaxTests / 2;
    return !passed.empty() || !testers.empty();
  }

  /// Assumes that copies of unknown size brought the expected bytes, since no more copies can start.
  bool wakeByAssumption() override {
    bool ended = false;
    for (TrackedMbarrier& barrier : llvm::make_second_range(barriers_))
      ended |= endPhase(barrier, /*trusting=*/true);
    return ended;
  }

  [[nodiscard]] std::optional<SyncFault> explain(const ThreadGroup& group) const override {
    const Instr& instr = state.plan.code[group.pc];
    const Thread thread = group.threads.front();
    if (instr.op != Op::MbarrierWait) return std::nullopt;
    const auto found = barriers_.find(keyOf(instr, thread));
    if (found == barriers_.end()) return std::nullopt;
    const TrackedMbarrier& barrier = found->second;
    const Mbarrier& counts = barrier.counts;
    const std::int64_t arrived = counts.expectedArrivals() - counts.missingArrivals();
    return faultAt(
        {group.pc, thread},
        counts.missingArrivals() == 0
            ? ir::BarrierFault{Kind::MissingBytes, counts.phase(), counts.expectedBytes(),
                               counts.broughtBytes()}
            : ir::BarrierFault{Kind::MissingArrivals, counts.phase(), counts.expectedArrivals(), arrived},
        {}, barrier.taint);
  }

 private:
  using Uses = llvm::DenseMap<Thread, std::pair<Pc, HappensBefore::Time>>;

  struct TrackedMbarrier {
    Mbarrier counts;
    MbarrierPhaseChecker timing;
    PeerAddresses::PeerLocation place;
    Step init;
    HappensBefore::Moment initialized;
    std::uint32_t initEpoch = 0;
    std::uint32_t useEpoch = 0;
    Uses uses = Uses();           ///< Each thread's latest use in `useEpoch`.
    Threads arrivals;             ///< Arrived threads whose clocks are not yet in `arriving`.
    llvm::BitVector haveArrived;  ///< The threads that have arrived in any phase.
    HappensBefore::Clock arriving;
    HappensBefore::Clock executed;  ///< The clocks of all arrivals, relaxed ones included.
    HappensBefore::Clock completed;
    HappensBefore::Clock operations;  ///< The part of `completed` that even a relaxed wait acquires.
    /// The thread and number of each tcgen05.commit, in this phase and in earlier phases.
    std::vector<std::pair<Thread, std::uint32_t>> commits, endedCommits;
    Taint taint = 0;
  };

  [[nodiscard]] PeerAddresses::PeerLocation placeOf(const Instr& instr, Thread thread) const {
    return state.peers.locate(state.operand(instr, 0)[thread], thread);
  }

  /// The mbarrier's address in the cluster, which is the same for every block.
  [[nodiscard]] std::int64_t keyOf(const Instr& instr, Thread thread) const {
    return state.peers.mapTo(state.operand(instr, 0)[thread], placeOf(instr, thread).block);
  }

  [[nodiscard]] SyncFault faultAt(Step step, ir::BarrierFault what, Step other, Taint taint) const {
    const auto [address, block] = placeOf(state.plan.code[step.pc], step.thread);
    return {what, step, other, address, block, taint};
  }

  [[nodiscard]] Step stepOf(Thread thread) const { return {state.pc(), thread}; }

  /// Checks a use of an mbarrier and returns its entry, or null if it was never initialised.
  TrackedMbarrier* use(const Instr& instr, Thread thread) {
    const auto found = barriers_.find(keyOf(instr, thread));
    if (found == barriers_.end()) {
      if (state.hasBlock(placeOf(instr, thread).block, thread))
        state.noteFault(faultAt(stepOf(thread), {Kind::Uninitialized}, {}, state.taintOf(instr)));
      state.noteCutoff(CutoffReason::UnknownBarrier);
      if (thread == state.running().back()) state.forgetHistory();
      return nullptr;
    }
    TrackedMbarrier& barrier = found->second;
    barrier.taint |= state.taintOf(instr);
    if (!state.overwrittenMbarriers.empty() && state.overwrittenMbarriers.contains(found->first))
      state.noteFault(faultAt(stepOf(thread), {Kind::Overwritten}, state.overwrittenMbarriers[found->first],
                              barrier.taint));
    if ((instr.op == Op::MbarrierWait || instr.op == Op::MbarrierTest) &&
        placeOf(instr, thread).block != state.blockOf(thread))
      state.noteFault(faultAt(stepOf(thread), {Kind::WaitOnPeer}, {}, barrier.taint));
    if (instr.index != 0) state.noteDependence(ScheduleDependence::Undefined);
    noteUse(barrier, stepOf(thread));
    if (barrier.initEpoch == state.order.epoch() && !state.order.ordered(barrier.initialized, thread)) {
      state.noteDependence(ScheduleDependence::WeakOrder);
      if (!state.order.hasExecuted(barrier.initialized, thread))
        state.noteFault(faultAt(stepOf(thread), {Kind::Unpublished}, barrier.init, barrier.taint));
    }
    return &barrier;
  }

  std::int64_t execute(const Instr& instr, Thread thread) {
    const std::int64_t number = state.operand(instr, 1)[thread];
    if (instr.op == Op::MbarrierInit || instr.op == Op::MbarrierInval) return renew(instr, thread, number), 0;
    TrackedMbarrier* barrier = use(instr, thread);
    if (barrier == nullptr) return instr.op == Op::MbarrierTest ? 1 : 0;
    switch (instr.op) {
      case Op::MbarrierExpect:
        barrier->counts.expect(number);
        barrier->timing.noteExpectation(stepOf(thread));
        break;
      case Op::MbarrierCredit: credit(instr, thread, *barrier, state.extent(instr, thread)); break;
      case Op::AsyncArrive:
        if (instr.as<ir::AsyncKind>() == ir::AsyncKind::TensorCore) {
          commit(instr, thread, *barrier);
        } else {
          credit(instr, thread, *barrier, 0);
          barrier->timing.noteExpectation(stepOf(thread));
        }
        return countArrival(instr, thread, *barrier, number);
      case Op::MbarrierArrive:
        signal(instr, thread, {thread, state.order.now()});
        return countArrival(instr, thread, *barrier, number);
      case Op::MbarrierTest: return test(instr, thread, *barrier) ? 1 : 0;
      default: break;
    }
    return 0;
  }

  bool test(const Instr& instr, Thread thread, const TrackedMbarrier& barrier) {
    if (instr.result != ir::kNoValue) state.noteDependence(ScheduleDependence::Test);
    const bool known = barrier.timing.isEndKnownTo(thread);
    if ((!known && failedTests_[thread] < kMaxTests / 2) || !passes(instr, thread))
      return ++failedTests_[thread], false;
    if (!known) failedTests_[thread] = 0;
    acquire(instr, thread);
    return true;
  }

  /// Emits onSignal for an arrival at another block's mbarrier.
  void signal(const Instr& instr, Thread thread, HappensBefore::Moment when) {
    const auto [address, block] = placeOf(instr, thread);
    if (block == state.blockOf(thread)) return;
    if (instr.op == Op::MbarrierArrive && instr.reach == ir::MemoryScope::Block)
      state.noteDependence(ScheduleDependence::WeakOrder);
    state.emit(&Observer::onSignal, Access::at(address, block, state.pc(), thread, ir::Action::Signal), when);
  }

  /// Initialises or invalidates an mbarrier.
  void renew(const Instr& instr, Thread thread, std::int64_t arrivals) {
    const std::int64_t key = keyOf(instr, thread);
    state.overwrittenMbarriers.erase(key);
    const auto old = barriers_.extract(key);
    for (const auto& [user, use] :
         old&& old.mapped().useEpoch == state.order.epoch() ? old.mapped().uses : Uses()) {
      // Exempt libraries: libcu++ invalidates a pipeline's barriers assuming that lanes run in lockstep.
      if (!state.order.hasExecuted({user, use.second}, thread) && !state.plan.site(state.pc()).library)
        state.noteFault(faultAt(stepOf(thread), {Kind::InUse}, {use.first, user}, old.mapped().taint));
    }
    if (instr.op == Op::MbarrierInval) return;
    const Thread agent = old ? old.mapped().timing.ended().agent : state.order.newAgent();
    barriers_.emplace(key, TrackedMbarrier{.counts = Mbarrier(arrivals),
                                           .timing = {state, agent},
                                           .place = placeOf(instr, thread),
                                           .init = stepOf(thread),
                                           .initialized = {thread, state.order.now()},
                                           .initEpoch = state.order.epoch(),
                                           .taint = state.taintOf(instr)});
  }

  void noteUse(TrackedMbarrier& barrier, Step step) const {
    if (std::exchange(barrier.useEpoch, state.order.epoch()) != state.order.epoch()) barrier.uses.clear();
    barrier.uses[step.thread] = {step.pc, state.order.now()};
  }

  /// Hands the thread's pending copies to the mbarrier.
  void credit(const Instr& instr, Thread thread, TrackedMbarrier& barrier,
              std::optional<std::int64_t> bytes) {
    if (!barrier.timing.isEndKnownTo(thread)) state.noteDependence(ScheduleDependence::StrayBytes);
    const std::uint32_t number = barrier.counts.credit(bytes.value_or(Mbarrier::kUnknownBytes));
    AsyncOps::Queue& tracked = state.operations.ofMbarrier(keyOf(instr, thread));
    for (const AsyncOp& copy : std::exchange(state.operations.of(instr.as<ir::AsyncKind>(), thread), {})) {
      if (llvm::is_contained({ir::AsyncKind::BulkLoad, ir::AsyncKind::Store}, instr.as<ir::AsyncKind>()) &&
          copy.access.action == ir::Action::Copy && copy.access.block != placeOf(instr, thread).block)
        state.noteDependence(ScheduleDependence::Undefined);
      tracked.push_back({copy.access, number});
    }
    // A waiter is ordered after the thread that started the copy, even if that thread never arrives.
    if (instr.op == Op::MbarrierCredit) state.order.release(thread, barrier.arriving);
    endPhase(barrier);
  }

  /// Runs tcgen05.commit, which covers all of the thread's earlier operations. A commit with no new
  /// operations ends with the previous commit, as in a multicast.
  void commit(const Instr& instr, Thread thread, TrackedMbarrier& barrier) {
    std::vector<HappensBefore::Moment>& commits = commits_[thread];
    AsyncOps::Queue& pending = state.operations.of(ir::AsyncKind::TensorCore, thread);
    if (commits.empty() || (!pending.empty() && !pending.back().batch))
      commits.push_back(state.order.tick(commits.empty() ? state.order.newAgent() : commits.front().agent));
    AsyncOps::close(pending, commits.size());
    barrier.commits.emplace_back(thread, commits.size());
    signal(instr, thread, commits.back());
  }

  /// Counts an arrival, and returns the parity of its phase.
  std::int64_t countArrival(const Instr& instr, Thread thread, TrackedMbarrier& barrier, std::int64_t count) {
    Mbarrier& counts = barrier.counts;
    const std::int64_t phase = counts.phase();
    if (count == 0) return phase & 1;
    barrier.haveArrived.resize(state.layout.count());
    const Kind kind = barrier.haveArrived[thread] ? Kind::RunsAhead : Kind::EarlyArrival;
    barrier.haveArrived.set(thread);
    if (const bool full = counts.missingArrivals() < count; full || !barrier.timing.isEndKnownTo(thread))
      state.noteFault(faultAt(stepOf(thread), {kind, full ? phase : phase - 1, counts.expectedArrivals()},
                              barrier.init, barrier.taint));
    if (counts.missingArrivals() == 0) endPhase(barrier, /*trusting=*/true);
    counts.arrive(count, state.operand(instr, 2)[thread] != 0);
    // Collect the threads that arrive together, to merge their vector clocks in one go.
    barrier.arrivals.push_back(thread);
    const Threads& running = state.running();
    const auto next = llvm::upper_bound(running, thread);
    if (counts.missingArrivals() <= 0 || next == running.end() ||
        keyOf(instr, *next) != keyOf(instr, thread) || !state.operand(instr, 1).isUniform()) {
      state.order.release(barrier.arrivals, barrier.executed);
      state.fences.send(std::exchange(barrier.arrivals, {}), releases(instr), barrier.arriving);
    }
    endPhase(barrier);
    return phase & 1;
  }

  bool endPhase(TrackedMbarrier& barrier, bool trusting = false) {
    const std::int64_t spare = barrier.counts.broughtBytes() - barrier.counts.expectedBytes();
    if (!barrier.counts.endPhase(trusting)) return false;
    if (spare != 0) state.noteDependence(ScheduleDependence::StrayBytes, barrier.init.pc);
    ++phases_;
    HappensBefore::join(barrier.completed, barrier.arriving);
    if (const auto late = barrier.timing.endPhase(barrier.executed, barrier.completed))
      state.noteFault({{Kind::LateExpectation, barrier.counts.phase() - 1},
                       *late,
                       {},
                       barrier.place.address,
                       barrier.place.block,
                       barrier.taint});
    HappensBefore::join(barrier.operations, barrier.timing.ended());
    HappensBefore::join(barrier.completed, barrier.timing.ended());
    llvm::append_range(barrier.endedCommits, std::exchange(barrier.commits, {}));
    return true;
  }

  /// True if a wait is over. The first wait to pass completes the phase's asynchronous operations.
  bool passes(const Instr& wait, Thread thread) {
    const auto found = barriers_.find(keyOf(wait, thread));
    if (found == barriers_.end()) return true;
    TrackedMbarrier& barrier = found->second;
    if ((barrier.counts.phase() & 1) == (state.operand(wait, 1)[thread] & 1)) return false;
    noteUse(barrier, {state.plan.pcOf(wait), thread});
    if (wait.op == Op::MbarrierWait) failedTests_[thread] = 0;
    if (!barrier.timing.noteWait({state.plan.pcOf(wait), thread})) return true;
    state.complete(state.operations.ofMbarrier(found->first), barrier.counts.settled(),
                   barrier.timing.ended());
    for (const auto& [issuer, number] : std::exchange(barrier.endedCommits, {})) {
      const std::vector<HappensBefore::Moment>& commits = commits_[issuer];
      AsyncOps::Queue& pending = state.operations.of(ir::AsyncKind::TensorCore, issuer);
      while (!pending.empty() && pending.front().batch.value_or(UINT32_MAX) <= number)
        state.complete(pending, *pending.front().batch, commits[*pending.front().batch - 1]);
      for (HappensBefore::Clock* clock : {&barrier.completed, &barrier.operations})
        HappensBefore::join(*clock, commits[number - 1]);
    }
    return true;
  }

  void acquire(const Instr& wait, ThreadSpan threads) {
    if (!acquires(wait)) state.noteDependence(ScheduleDependence::WeakOrder, state.plan.pcOf(wait));
    while (!threads.empty()) {
      const std::int64_t key = keyOf(wait, threads.front());
      const auto alike = threads.take_while([&](Thread thread) { return keyOf(wait, thread) == key; });
      if (const auto found = barriers_.find(key); found != barriers_.end()) {
        state.fences.receive(alike, acquires(wait), found->second.completed);
        if (!acquires(wait)) state.order.acquire(alike, found->second.operations);
      }
      threads = threads.drop_front(alike.size());
    }
  }

  std::map<std::int64_t, TrackedMbarrier> barriers_;
  std::vector<unsigned> failedTests_;  ///< Each thread's consecutive failed tests.
  std::uint64_t phases_ = 0;           ///< The number of ended phases, over all mbarriers.
  std::uint64_t phasesSeen_ = 0;
  std::map<Thread, std::vector<HappensBefore::Moment>>
      commits_;  ///< When the work before each tcgen05.commit ends.
};

}  // namespace

std::unique_ptr<SyncMechanism> makeMbarriers(State& state) { return std::make_unique<Mbarriers>(state); }

}  // namespace smemlint::exec
