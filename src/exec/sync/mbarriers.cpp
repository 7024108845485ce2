#include <map>

#include <llvm/ADT/STLExtras.h>

#include "mbarrier.h"
#include "mechanism.h"
#include "phase_timing.h"

namespace smemlint::exec {
namespace {

using ir::Op;
using Kind = ir::BarrierFault::Kind;

/// Barriers in shared memory. Each is an agent, whose moments are the ends of its phases.
class Mbarriers final : public Mechanism {
 public:
  using Mechanism::Mechanism;

  void arrive(const ir::Instr& instr) override {
    Scheduler& scheduler = state.scheduler;
    for (const Thread thread : scheduler.running) state.registers.scratch[thread] = execute(instr, thread);
    if (instr.op != Op::MbarrierWait) return state.registers.assignScratch(instr.result, 0);
    scheduler.park([&](Thread thread) { return !passes(instr, thread); });
    acquire(instr, scheduler.running);
  }

  bool wake() override {
    std::map<Pc, Threads> passed;
    resume(Op::MbarrierWait, [&](const ir::Instr& wait, Thread thread) {
      return passes(wait, thread) && (passed[state.plan.pcOf(wait)].push_back(thread), true);
    });
    for (const auto& [pc, threads] : passed) acquire(state.plan.code[pc], threads);
    return !passed.empty();
  }

  /// No more copies can start, so those of unknown size have brought what was expected.
  bool giveUp() override {
    bool ended = false;
    for (Entry& barrier : llvm::make_second_range(barriers_)) ended |= endPhase(barrier, /*trusting=*/true);
    return ended;
  }

  [[nodiscard]] std::optional<Fault> explain(const Group& group) const override {
    const ir::Instr& instr = state.plan.code[group.pc];
    const Thread thread = group.threads.front();
    if (instr.op != Op::MbarrierWait) return std::nullopt;
    const Entry& barrier = barriers_.at(keyOf(instr, thread));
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
  struct Entry {
    Mbarrier counts;
    PhaseTiming timing;
    Step init;
    Order::Moment initialized;
    std::uint32_t initEpoch = 0;
    std::uint32_t useEpoch = 0;
    Threads arrivals;  ///< Not yet entered in `arriving`.
    Order::Clock arriving;
    Order::Clock completed;
    /// The commits of tensor cores that this phase has, and that those before had, by thread.
    std::vector<std::pair<Thread, std::uint32_t>> commits, endedCommits;
    Taint taint = 0;
  };

  [[nodiscard]] Peers::Place placeOf(const ir::Instr& instr, Thread thread) const {
    return state.peers.locate(state.registers.operand(instr, 0)[thread], thread);
  }

  /// The address by which every block knows it.
  [[nodiscard]] std::int64_t keyOf(const ir::Instr& instr, Thread thread) const {
    return state.peers.mapTo(state.registers.operand(instr, 0)[thread], placeOf(instr, thread).block);
  }

  [[nodiscard]] Fault faultAt(Step step, ir::BarrierFault what, Step other, Taint taint) const {
    const auto [address, block] = placeOf(state.plan.code[step.pc], step.thread);
    return {what, step, other, address, block, taint};
  }

  [[nodiscard]] Step stepOf(Thread thread) const { return {state.scheduler.pc, thread}; }

  /// Null if the run has not seen it initialised.
  Entry* use(const ir::Instr& instr, Thread thread) {
    const auto found = barriers_.find(keyOf(instr, thread));
    if (found == barriers_.end()) {
      if (state.hasBlock(placeOf(instr, thread).block))
        state.noteFault(faultAt(stepOf(thread), {Kind::Uninitialized}, {}, state.registers.taintOf(instr)));
      state.noteCutoff(Cutoff::UnknownBarrier, state.scheduler.pc);
      if (thread == state.scheduler.running.back()) state.forgetHistory();
      return nullptr;
    }
    Entry& barrier = found->second;
    barrier.taint |= state.registers.taintOf(instr);
    barrier.useEpoch = state.order.epoch();
    if (barrier.initEpoch == barrier.useEpoch && !state.order.ordered(barrier.initialized, thread)) {
      state.noteChance(Chance::WeakOrder, state.scheduler.pc);
      if (!state.order.hasExecuted(barrier.initialized, thread))
        state.noteFault(faultAt(stepOf(thread), {Kind::Unpublished}, barrier.init, barrier.taint));
    }
    return &barrier;
  }

  /// Returns the instruction's result for one thread.
  std::int64_t execute(const ir::Instr& instr, Thread thread) {
    const std::int64_t number = state.registers.operand(instr, 1)[thread];
    if (instr.op == Op::MbarrierInit) return initialize(instr, thread, number), 0;
    Entry* barrier = use(instr, thread);
    if (barrier == nullptr) return instr.op == Op::MbarrierTest ? 1 : 0;
    switch (instr.op) {
      case Op::MbarrierExpect:
        barrier->counts.expect(number);
        barrier->timing.noteExpectation(stepOf(thread));
        break;
      case Op::MbarrierCredit: credit(instr, thread, *barrier, state.extent(instr, thread)); break;
      case Op::AsyncArrive:
        if (instr.as<ir::Transfer>() == ir::Transfer::TensorCore) {
          commit(instr, thread, *barrier);
        } else {
          credit(instr, thread, *barrier, 0);
          barrier->timing.noteExpectation(stepOf(thread));
        }
        return countArrival(instr, thread, *barrier, number);
      case Op::MbarrierArrive:
        signal(instr, thread, {thread, state.order.now()});
        return countArrival(instr, thread, *barrier, number);
      case Op::MbarrierTest: return test(instr, thread, *barrier, number);
      default: break;
    }
    return 0;
  }

  /// A test that nothing repeats may come too early, unless the thread knows better.
  std::int64_t test(const ir::Instr& instr, Thread thread, const Entry& barrier, std::int64_t parity) {
    if (instr.result != ir::kNoValue) state.noteChance(Chance::Test, state.scheduler.pc);
    return (barrier.counts.phase() & 1) != (parity & 1) && barrier.timing.isEndKnownTo(thread) ? 1 : 0;
  }

  /// Tells the observers if it goes to another block.
  void signal(const ir::Instr& instr, Thread thread, Order::Moment when) {
    const auto [address, block] = placeOf(instr, thread);
    if (block == state.crew.blockOf(thread)) return;
    if (instr.op == Op::MbarrierArrive && instr.reach == ir::Reach::Block)
      state.noteChance(Chance::WeakOrder, state.scheduler.pc);
    state.emit(&Observer::onSignal,
               Access{.pc = state.scheduler.pc,
                      .thread = thread,
                      .action = ir::Action::Signal,
                      .object = address.object,
                      .block = block,
                      .offset = address.offset},
               when);
  }

  void initialize(const ir::Instr& instr, Thread thread, std::int64_t arrivals) {
    const auto old = barriers_.find(keyOf(instr, thread));
    if (old != barriers_.end() && old->second.useEpoch == state.order.epoch())
      state.noteChance(Chance::Reuse, state.scheduler.pc);
    const Thread agent = old != barriers_.end() ? old->second.timing.ended().agent : state.order.newAgent();
    barriers_.insert_or_assign(keyOf(instr, thread), Entry{.counts = Mbarrier(arrivals),
                                                           .timing = {state, agent},
                                                           .init = stepOf(thread),
                                                           .initialized = {thread, state.order.now()},
                                                           .initEpoch = state.order.epoch(),
                                                           .useEpoch = state.order.epoch(),
                                                           .taint = state.registers.taintOf(instr)});
  }

  /// The barrier takes over the copies that the thread has started.
  void credit(const ir::Instr& instr, Thread thread, Entry& barrier, std::optional<std::int64_t> bytes) {
    if (!barrier.timing.isEndKnownTo(thread)) state.noteChance(Chance::StrayBytes, state.scheduler.pc);
    const std::uint32_t number = barrier.counts.credit(bytes.value_or(Mbarrier::kUnknownBytes));
    Operations::Queue& tracked = state.operations.ofMbarrier(keyOf(instr, thread));
    for (const Operation& copy : std::exchange(state.operations.of(instr.as<ir::Transfer>(), thread), {}))
      tracked.push_back({copy.access, number});
    // A copy ends after it starts, so a waiter follows its thread even if that does not arrive.
    if (instr.op == Op::MbarrierCredit) state.order.release(thread, barrier.arriving);
    endPhase(barrier);
  }

  /// A commit covers all that its thread has started, also what an earlier commit covers. One with nothing
  /// new ends with that earlier one, as the parts of a multicast do.
  void commit(const ir::Instr& instr, Thread thread, Entry& barrier) {
    std::vector<Order::Moment>& commits = commits_[thread];
    Operations::Queue& pending = state.operations.of(ir::Transfer::TensorCore, thread);
    if (commits.empty() || (!pending.empty() && !pending.back().batch))
      commits.push_back(state.order.tick(commits.empty() ? state.order.newAgent() : commits.front().agent));
    Operations::close(pending, commits.size());
    barrier.commits.emplace_back(thread, commits.size());
    signal(instr, thread, commits.back());
  }

  /// Returns the parity of the phase that it arrives in.
  std::int64_t countArrival(const ir::Instr& instr, Thread thread, Entry& barrier, std::int64_t count) {
    Mbarrier& counts = barrier.counts;
    const std::int64_t phase = counts.phase();
    if (count == 0) return phase & 1;
    if (const bool full = counts.missingArrivals() < count; full || !barrier.timing.isEndKnownTo(thread))
      state.noteFault(faultAt(stepOf(thread),
                              {Kind::EarlyArrival, full ? phase : phase - 1, counts.expectedArrivals()},
                              barrier.init, barrier.taint));
    if (counts.missingArrivals() == 0) endPhase(barrier, /*trusting=*/true);
    counts.arrive(count, state.registers.operand(instr, 2)[thread] != 0);
    // Threads that arrive together are released as one, which spares a clock for each.
    barrier.arrivals.push_back(thread);
    const Threads& running = state.scheduler.running;
    const auto next = llvm::upper_bound(running, thread);
    if (counts.missingArrivals() <= 0 || next == running.end() ||
        keyOf(instr, *next) != keyOf(instr, thread) || !state.registers.operand(instr, 1).isUniform())
      state.fences.send(std::exchange(barrier.arrivals, {}), releases(instr), barrier.arriving);
    endPhase(barrier);
    return phase & 1;
  }

  bool endPhase(Entry& barrier, bool trusting = false) {
    const std::int64_t spare = barrier.counts.broughtBytes() - barrier.counts.expectedBytes();
    if (!barrier.counts.endPhase(trusting)) return false;
    if (spare != 0) state.noteChance(Chance::StrayBytes, barrier.init.pc);
    barrier.timing.endPhase(barrier.arriving);
    Order::join(barrier.completed, barrier.arriving);
    Order::join(barrier.completed, barrier.timing.ended());
    llvm::append_range(barrier.endedCommits, std::exchange(barrier.commits, {}));
    return true;
  }

  /// The first wait that passes ends the operations of the phase.
  bool passes(const ir::Instr& wait, Thread thread) {
    const auto found = barriers_.find(keyOf(wait, thread));
    if (found == barriers_.end()) return true;
    Entry& barrier = found->second;
    if ((barrier.counts.phase() & 1) == (state.registers.operand(wait, 1)[thread] & 1)) return false;
    if (!barrier.timing.noteWait({state.plan.pcOf(wait), thread})) return true;
    state.complete(state.operations.ofMbarrier(found->first), barrier.counts.settled(),
                   barrier.timing.ended());
    for (const auto& [issuer, number] : std::exchange(barrier.endedCommits, {})) {
      const std::vector<Order::Moment>& commits = commits_[issuer];
      Operations::Queue& pending = state.operations.of(ir::Transfer::TensorCore, issuer);
      while (!pending.empty() && pending.front().batch.value_or(UINT32_MAX) <= number)
        state.complete(pending, *pending.front().batch, commits[*pending.front().batch - 1]);
      Order::join(barrier.completed, commits[number - 1]);
    }
    return true;
  }

  /// A wait is taken to acquire even if it is relaxed, since a fence usually follows.
  void acquire(const ir::Instr& wait, llvm::ArrayRef<Thread> threads) {
    if (!acquires(wait)) state.noteChance(Chance::WeakOrder, state.plan.pcOf(wait));
    while (!threads.empty()) {
      const std::int64_t key = keyOf(wait, threads.front());
      const auto alike = threads.take_while([&](Thread thread) { return keyOf(wait, thread) == key; });
      if (const auto found = barriers_.find(key); found != barriers_.end())
        state.order.acquire(alike, found->second.completed);
      threads = threads.drop_front(alike.size());
    }
  }

  std::map<std::int64_t, Entry> barriers_;
  std::map<Thread, std::vector<Order::Moment>> commits_;  ///< When the work before each tcgen05.commit ends.
};

}  // namespace

std::unique_ptr<Mechanism> makeMbarriers(State& state) { return std::make_unique<Mbarriers>(state); }

}  // namespace smemlint::exec
