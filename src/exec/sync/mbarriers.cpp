#include "mbarrier.h"
#include "mechanism.h"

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
    const Entry& barrier = barriers_.at(addressOf(instr, thread));
    const Mbarrier& counts = barrier.counts;
    const std::int64_t arrived = counts.expectedArrivals() - counts.missingArrivals();
    return Fault{.what = counts.missingArrivals() == 0
                             ? ir::BarrierFault{Kind::MissingBytes, counts.phase(), counts.expectedBytes(),
                                                counts.broughtBytes()}
                             : ir::BarrierFault{Kind::MissingArrivals, counts.phase(),
                                                counts.expectedArrivals(), arrived},
                 .first = {group.pc, thread},
                 .address = addressOf(instr, thread),
                 .taint = barrier.taint};
  }

 private:
  struct Entry {
    Mbarrier counts;
    Step init;
    Order::Moment initialized;
    std::uint32_t initEpoch = 0;
    Order::Moment ended;           ///< Of the last phase; its time is 0 if there was none.
    std::uint32_t knownSince = 0;  ///< The epoch in which a wait first saw that, or 0.
    Threads arrivals;              ///< Not yet entered in `arriving`.
    Order::Clock arriving;
    Order::Clock completed;
    /// The commits of tensor cores that this phase has, and that those before had, by thread.
    std::vector<std::pair<Thread, std::uint32_t>> commits, endedCommits;
    Taint taint = 0;
  };

  [[nodiscard]] std::int64_t addressOf(const ir::Instr& instr, Thread thread) const {
    return state.registers.operand(instr, 0)[thread];
  }

  void fault(ir::BarrierFault what, Thread thread, Step other, Taint taint) {
    const ir::Instr& instr = state.instr();
    state.noteFault({what, {state.scheduler.pc, thread}, other, addressOf(instr, thread), taint});
  }

  /// Null if the run has not seen it initialised.
  Entry* use(const ir::Instr& instr, Thread thread) {
    const auto found = barriers_.find(addressOf(instr, thread));
    if (found == barriers_.end()) {
      fault({Kind::Uninitialized}, thread, {}, state.registers.taintOf(instr));
      state.noteCutoff(Cutoff::UnknownBarrier, state.scheduler.pc);
      if (thread == state.scheduler.running.back()) state.forgetHistory();
      return nullptr;
    }
    Entry& barrier = found->second;
    barrier.taint |= state.registers.taintOf(instr);
    if (barrier.initEpoch == state.order.epoch() && !state.order.ordered(barrier.initialized, thread))
      fault({Kind::Unpublished}, thread, barrier.init, barrier.taint);
    return &barrier;
  }

  /// Returns the instruction's result for one thread.
  std::int64_t execute(const ir::Instr& instr, Thread thread) {
    const std::int64_t number = state.registers.operand(instr, 1)[thread];
    if (instr.op == Op::MbarrierInit) return initialize(instr, thread, number), 0;
    Entry* barrier = use(instr, thread);
    if (barrier == nullptr) return instr.op == Op::MbarrierTest ? 1 : 0;
    const std::int64_t parity = barrier->counts.phase() & 1;
    switch (instr.op) {
      case Op::MbarrierExpect: barrier->counts.expect(number); break;
      case Op::MbarrierCredit: credit(instr, thread, *barrier, state.extent(instr, thread)); break;
      case Op::AsyncArrive:
        if (instr.as<ir::Transfer>() == ir::Transfer::TensorCore)
          commit(thread, *barrier);
        else
          credit(instr, thread, *barrier, 0);
        [[fallthrough]];
      case Op::MbarrierArrive: return countArrival(instr, thread, *barrier, number);
      // A test that nothing repeats may come too early, unless the thread knows better.
      case Op::MbarrierTest: return parity != (number & 1) && knowsEnd(*barrier, thread) ? 1 : 0;
      default: break;
    }
    return 0;
  }

  void initialize(const ir::Instr& instr, Thread thread, std::int64_t arrivals) {
    const auto old = barriers_.find(addressOf(instr, thread));
    const Thread agent = old != barriers_.end() ? old->second.ended.agent : state.order.newAgent();
    barriers_.insert_or_assign(addressOf(instr, thread), Entry{.counts = Mbarrier(arrivals),
                                                               .init = {state.scheduler.pc, thread},
                                                               .initialized = {thread, state.order.now()},
                                                               .initEpoch = state.order.epoch(),
                                                               .ended = {agent, 0},
                                                               .taint = state.registers.taintOf(instr)});
  }

  /// The barrier takes over the copies that the thread has started.
  void credit(const ir::Instr& instr, Thread thread, Entry& barrier, std::optional<std::int64_t> bytes) {
    const std::uint32_t number = barrier.counts.credit(bytes.value_or(Mbarrier::kUnknownBytes));
    Operations::Queue& tracked = state.operations.ofMbarrier(addressOf(instr, thread));
    for (const Operation& copy : std::exchange(state.operations.of(instr.as<ir::Transfer>(), thread), {}))
      tracked.push_back({copy.access, number});
    // A copy ends after it starts, so a waiter follows its thread even if that does not arrive.
    if (instr.op == Op::MbarrierCredit) state.order.release(thread, barrier.arriving);
    endPhase(barrier);
  }

  /// A commit covers all that its thread has started, also what an earlier commit covers.
  void commit(Thread thread, Entry& barrier) {
    std::vector<Order::Moment>& commits = commits_[thread];
    commits.push_back(state.order.tick(commits.empty() ? state.order.newAgent() : commits.front().agent));
    Operations::close(state.operations.of(ir::Transfer::TensorCore, thread), commits.size());
    barrier.commits.emplace_back(thread, commits.size());
  }

  [[nodiscard]] bool knowsEnd(const Entry& barrier, Thread thread) const {
    return barrier.ended.time == 0 || state.order.ordered(barrier.ended, thread) ||
           (barrier.knownSince != 0 && barrier.knownSince < state.order.epoch());
  }

  /// Returns the parity of the phase that it arrives in.
  std::int64_t countArrival(const ir::Instr& instr, Thread thread, Entry& barrier, std::int64_t count) {
    Mbarrier& counts = barrier.counts;
    const std::int64_t phase = counts.phase();
    if (count == 0) return phase & 1;
    if (counts.missingArrivals() < count || !knowsEnd(barrier, thread))
      fault({Kind::EarlyArrival, counts.missingArrivals() < count ? phase : phase - 1,
             counts.expectedArrivals()},
            thread, barrier.init, barrier.taint);
    if (counts.missingArrivals() == 0) endPhase(barrier, /*trusting=*/true);
    counts.arrive(count, state.registers.operand(instr, 2)[thread] != 0);
    // Threads that arrive together are released as one, which spares a clock for each.
    barrier.arrivals.push_back(thread);
    if (counts.missingArrivals() <= 0 || thread == state.scheduler.running.back() ||
        !state.registers.operand(instr, 0).isUniform())
      state.order.release(std::exchange(barrier.arrivals, {}), barrier.arriving);
    endPhase(barrier);
    return phase & 1;
  }

  bool endPhase(Entry& barrier, bool trusting = false) {
    if (!barrier.counts.endPhase(trusting)) return false;
    barrier.ended = state.order.tick(barrier.ended.agent);
    barrier.knownSince = 0;
    Order::join(barrier.completed, barrier.arriving);
    Order::join(barrier.completed, Order::clockOf(barrier.ended));
    llvm::append_range(barrier.endedCommits, std::exchange(barrier.commits, {}));
    return true;
  }

  /// The first wait that passes ends the operations of the phase.
  bool passes(const ir::Instr& wait, Thread thread) {
    const auto found = barriers_.find(addressOf(wait, thread));
    if (found == barriers_.end()) return true;
    Entry& barrier = found->second;
    if ((barrier.counts.phase() & 1) == (state.registers.operand(wait, 1)[thread] & 1)) return false;
    if (barrier.knownSince != 0) return true;
    barrier.knownSince = state.order.epoch();
    state.complete(state.operations.ofMbarrier(found->first), barrier.counts.settled(), barrier.ended);
    for (const auto& [issuer, number] : std::exchange(barrier.endedCommits, {})) {
      const std::vector<Order::Moment>& commits = commits_[issuer];
      Operations::Queue& pending = state.operations.of(ir::Transfer::TensorCore, issuer);
      while (!pending.empty() && pending.front().batch.value_or(UINT32_MAX) <= number)
        state.complete(pending, *pending.front().batch, commits[*pending.front().batch - 1]);
      Order::join(barrier.completed, Order::clockOf(commits[number - 1]));
    }
    return true;
  }

  void acquire(const ir::Instr& wait, llvm::ArrayRef<Thread> threads) {
    while (!threads.empty()) {
      const std::int64_t address = addressOf(wait, threads.front());
      const auto alike =
          threads.take_while([&](Thread thread) { return addressOf(wait, thread) == address; });
      if (const auto found = barriers_.find(address); found != barriers_.end())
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
