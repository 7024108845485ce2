#pragma once

#include <deque>

#include "observer.h"
#include "races.h"
#include "shared_memory.h"
#include "views.h"

namespace smemlint::explore {

/// Runs one block, one thread of it, or host code, with made-up but concrete values for all that is unknown.
///
/// Threads at the same instruction form a group and move as one, and a value that they share is computed
/// once. The group that is furthest behind always goes first, so groups meet again where their branch ends.
/// The members are spread over the machine_*.cpp files, as the headings say.
class Machine {
 public:
  struct Options {
    std::optional<Thread> onlyThread;  ///< A probe: finds no hazards, and waits for nobody.
    Goal goal;
    std::uint64_t budget = 0;  ///< In steps of one thread.
    unsigned haste = 1;        ///< A loop counts as long this many times sooner.
    std::uint32_t kernel = 0;  ///< Host code: the Kernel::id whose launches count.
    bool stopAtViolation = false;
    ir::SiteId garbageSite = 0;  ///< Its uninitialised reads yield `garbage`.
    double garbage = 0;
    Observer* observer = nullptr;
  };

  /// Without a launch, the plan is host code.
  Machine(const Plan& plan, Inputs& inputs, const Scenario& scenario, const Launch* launch,
          const Options& options);

  Run run() &&;

 private:
  using Threads = std::vector<Thread>;
  using Action = facts::Event::Action;

  /// A register of all threads. Taint and view are kept for the whole column.
  struct Column {
    std::int64_t scalar = 0;
    Taint taint = 0;
    Taint control = 0;  ///< Of the branches that choose among its assignments.
    ViewTracker::Id view = 0;
    bool uniform = true;
  };

  struct Operand {
    const std::int64_t* values;
    std::size_t mask;  ///< 0 if all threads share the first value.

    std::int64_t operator[](Thread thread) const { return values[thread & mask]; }
  };

  struct Group {
    Pc pc = 0;
    Threads threads;
    std::uint64_t since = 0;
  };

  struct Departure {
    Pc pc;  ///< The Exit, or kNoPc for the end of the kernel.
    Thread thread;
    std::uint64_t when;
  };

  // machine.cpp: scheduling and control flow.
  void runGroup();
  void execute(const ir::Instr& instr);
  bool schedule();
  void makeReady(Group group);
  void branch(const ir::Instr& instr);
  bool enforce(const ir::Instr& instr, bool wanted);
  void noteCondition(const ir::Instr& instr);
  [[nodiscard]] Miss miss(ir::Value condition, bool wanted, Thread thread) const;
  double distance(ir::Value condition, bool wanted, Thread thread, Miss& miss, unsigned depth) const;
  Taint controlTaint(Pc pc);
  void stop(bool cutShort);
  void recordLaunch(const ir::Instr& instr);

  // machine_values.cpp
  [[nodiscard]] Operand operand(ir::Value value) const;
  [[nodiscard]] Operand operand(const ir::Instr& instr, unsigned position) const;
  [[nodiscard]] Taint taintOf(const ir::Instr& instr) const;
  /// The value if all threads of the group agree on it.
  [[nodiscard]] std::optional<std::int64_t> agreed(Operand values) const;
  void assign(ir::Value target, Word word, ViewTracker::Id view = 0);
  /// Where the group's threads are to put their values.
  std::int64_t* assignEach(ir::Value target, Taint taint, ViewTracker::Id view = 0);
  void assignScratch(ir::Value target, Taint taint);
  [[nodiscard]] bool ownsRegister(ir::Value target) const;
  void arithmetic(const ir::Instr& instr);
  void builtin(const ir::Instr& instr);
  void parameter(const ir::Instr& instr);
  void unknown(const ir::Instr& instr);
  void view(const ir::Instr& instr);
  void shuffle(const ir::Instr& instr);
  void combineWarp(const ir::Instr& instr);

  // machine_memory.cpp
  void access(const ir::Instr& instr);
  struct LocalVariable;
  LocalVariable* localAt(ir::Address address, unsigned bytes);
  bool accessLocalAlike(const ir::Instr& instr, ir::Address address);
  Word accessShared(const ir::Instr& instr, Thread thread, ir::Address address, bool everyThread);
  Word accessVariable(const ir::Instr& instr, Thread thread, ir::Address address, bool everyThread);
  Word accessGlobal(const ir::Instr& instr, Thread thread, std::int64_t address, bool everyThread,
                    std::optional<std::int64_t> initial = std::nullopt);
  Word readShared(const ir::Instr& instr, const Access& access);
  [[nodiscard]] std::int64_t combine(const ir::Instr& instr, Thread thread, std::int64_t old) const;
  bool checkBounds(const Access& access);
  Observation& observe(facts::Hazard::Kind kind, const Access& access);

  // machine_sync.cpp
  struct Copy {
    Access access;
    std::uint32_t group = 0;
    Clocks::Time released = 0;
  };
  struct Mbarrier {
    std::int64_t expected = 0;
    std::int64_t missing = 0;
    std::int64_t parity = 0;
    Threads arrivals;  ///< Not yet entered in `arriving`.
    Clocks::Clock arriving;
    Clocks::Clock completed;
    std::vector<Copy> copies;
  };
  struct NamedBarrier {
    std::int64_t arrived = 0;
    Clocks::Clock clock;
  };
  void synchronize(const ir::Instr& instr);
  void wait();
  bool wake();
  Threads takeWaiting(ir::Op op, llvm::function_ref<bool(const ir::Instr&, Thread)> passes);
  void releaseBlock();
  void checkConvergence();
  void reportDivergence(const Group& waiter, facts::Hazard::Kind kind, Pc otherPc, Thread other);
  void warpSync(const ir::Instr& instr);
  void synchronizeWarps(const Threads& threads, llvm::function_ref<std::uint32_t(Thread)> maskOf);
  void namedBarrier(const ir::Instr& instr);
  void forgetHistory();

  // machine_async.cpp
  void track(Mbarrier& barrier, Copy copy);
  void arrive(Mbarrier& barrier, Thread thread, std::int64_t count);
  void mbarrier(const ir::Instr& instr);
  bool passMbarrier(const ir::Instr& instr, Thread thread, bool acquires = true);
  void startCopy(const ir::Instr& instr, const Access& access);
  void finishCopy(const Copy& copy, Clocks::Time when);
  void asyncControl(const ir::Instr& instr);

  // machine_loops.cpp
  struct Snapshot {
    std::vector<std::vector<std::int64_t>> carried;
    std::vector<double> distances;
  };
  struct LoopState {
    std::uint32_t iteration = 0;
    std::uint64_t workAtStart = 0;
    std::vector<Snapshot> snapshots;
  };
  void repeat(Pc loop);
  Snapshot snapshot(const Plan::Loop& loop) const;
  bool skipIterations(Pc loop, const std::vector<Snapshot>& snapshots);

  // machine_findings.cpp
  void finish();
  bool qualify(Observation& observation);
  bool qualifyRace(Observation& race);
  [[nodiscard]] bool guardedByOwnData(Pc pc) const;
  bool qualifyUninitialized(Observation& read);

  const Plan& plan_;
  Inputs& inputs_;
  const Scenario& scenario_;
  const Launch* launch_;
  Options options_;
  std::size_t threadCount_;
  Run run_;

  Pc pc_ = 0;
  Threads threads_;
  std::vector<Group> ready_;  ///< The lowest position comes last.
  std::vector<Group> waiting_;
  std::vector<Departure> departures_;
  std::vector<std::uint32_t> liveLanes_;  ///< By warp.
  Pc lastBranch_ = ir::kNoPc;
  bool lastWay_ = false;
  bool stopped_ = false;

  std::vector<Column> columns_;
  std::vector<std::vector<std::int64_t>> storage_;
  std::vector<std::int64_t> scratch_;
  std::array<std::vector<std::int64_t>, 4> threadIndices_;  ///< By axis, and then the rank.
  std::vector<std::pair<std::uint32_t, Taint>> controlCache_;
  std::uint32_t controlVersion_ = 1;
  llvm::DenseMap<Pc, LoopState> loops_;
  llvm::DenseMap<Pc, double> exitDistances_;
  unsigned watchedLoops_ = 0;

  struct LocalVariable {
    std::vector<std::uint8_t> bytes;  ///< One copy for each thread.
    std::vector<Taint> taints;        ///< By word.
  };
  llvm::DenseMap<std::uint32_t, LocalVariable> locals_;
  std::map<std::int64_t, Word> hostMemory_;
  SharedMemory shared_;
  std::optional<RaceDetector> races_;
  std::optional<ViewTracker> views_;
  std::set<std::uint32_t> maybeInitialized_;
  std::int64_t dynamicExtent_ = 0;

  std::vector<std::deque<Copy>> copies_;
  std::vector<std::uint32_t> committed_;
  std::map<std::int64_t, Mbarrier> mbarriers_;
  std::map<std::int64_t, NamedBarrier> namedBarriers_;
  std::optional<std::size_t> soundObservations_;  ///< How many came before barriers first paired up wrongly.
  bool barriersUnbalanced_ = false;
};

}  // namespace smemlint::explore
