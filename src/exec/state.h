#pragma once

#include "fences.h"
#include "operations.h"
#include "peers.h"
#include "registers.h"
#include "smemlint/exec/execute.h"

namespace smemlint::exec {

/// The mutable state of one run.
class State {
 public:
  State(const ExecutionPlan& plan, RunInputs runInputs, ThreadLayout layout, RunOptions options);

  [[nodiscard]] const Instr& instr() const { return plan.code[scheduler.pc]; }
  [[nodiscard]] Pc pc() const { return scheduler.pc; }
  [[nodiscard]] const Threads& running() const { return scheduler.running; }
  [[nodiscard]] Op opAt(Pc where) const { return plan.code[where].op; }
  [[nodiscard]] unsigned blockOf(Thread thread) const { return layout.blockOf(thread); }
  [[nodiscard]] Thread rankOf(Thread thread) const { return layout.rankOf(thread); }
  [[nodiscard]] Taint taintOf(const auto& operands) const { return registers.taintOf(operands); }
  [[nodiscard]] Operand operand(const Instr& instr, unsigned position) const {
    return registers.operand(instr, position);
  }

  /// The taint of the current instruction's path condition.
  Taint controlTaint();
  void addBranchTaint(Pc branch, Taint taint);

  template <typename... Parameters, typename... Arguments>
  void emit(void (Observer::*event)(const RunState&, Parameters...), const Arguments&... arguments) const {
    if (!events) return;
    const RunState state{plan, events->launch, layout, order, signals, run};
    for (Observer* observer : events->observers) (observer->*event)(state, arguments...);
  }

  template <typename Event, typename... Arguments>
  void trace(Event event, const Arguments&... arguments) const {
    if (options.traced) emit(event, arguments...);
  }

  [[nodiscard]] InputTable::Names namesOfSite() const {
    return {plan.site(pc()).text, plan.site(pc()).label};
  }
  /// The value of the input that the current instruction reads.
  TaintedValue readInput(std::uint64_t key, ir::Type type, InputTable::Names names,
                         std::optional<std::int64_t> usual) {
    if (std::uint64_t& first = run.coverage[pc()].inputKey; first == 0) first = key;
    return inputs.get(scenario, key, type, names, usual);
  }

  void noteCutoff(CutoffReason cutoff) { noteCutoff(cutoff, pc()); }
  void noteCutoff(CutoffReason cutoff, Pc where) { run.cutoffs.insert({cutoff, where}); }
  void noteDependence(ScheduleDependence chance) { noteDependence(chance, pc()); }
  void noteDependence(ScheduleDependence chance, Pc where) {
    run.chance = run.chance.value_or(std::pair(chance, where));
  }
  void cutShort(CutoffReason cutoff, Pc where);
  /// Ends every asynchronous operation, as a wait by the thread that started it would.
  void completeOperations();
  /// Orders all past accesses before all future ones, as skipped code may have done.
  void forgetHistory();
  /// Calls forgetHistory(), and stops reporting barrier faults.
  void loseTrack();
  /// True if the run includes `block`. Otherwise records a cutoff and stops reporting barrier faults.
  bool hasBlock(unsigned block, Thread thread);
  void noteFault(const SyncFault& fault);

  /// Ends the operations of a queue up to a batch.
  void complete(AsyncOps::Queue& queue, std::int64_t lastBatch, HappensBefore::Moment when) const;
  /// The size of a copy in bytes, if known.
  [[nodiscard]] std::optional<std::int64_t> extent(const Instr& instr, Thread thread) const;

  struct Events {
    std::reference_wrapper<const Launch> launch;
    llvm::ArrayRef<Observer*> observers;
  };

  const ExecutionPlan& plan;
  InputTable& inputs;
  const Scenario& scenario;
  const ThreadLayout layout;
  const RunOptions options;
  Run run;
  Scheduler scheduler;
  Registers registers;
  HappensBefore order;
  FenceClocks fences;
  GlobalFlagOrder signals;
  PeerAddresses peers;
  AsyncOps operations;
  std::optional<Events> events;
  llvm::DenseMap<Pc, std::uint32_t> iterations;       ///< The current iteration of each loop.
  std::map<std::int64_t, Step> overwrittenMbarriers;  ///< Keyed by address in the cluster.
  std::uint64_t memoryChanges = 1;                    ///< Counts the writes that could end a spin loop.
  bool stopped = false;

 private:
  llvm::DenseMap<Pc, std::pair<std::uint32_t, Taint>> controlCache_;
  std::uint32_t controlVersion_ = 1;
};

/// The branch distance: how far a thread's condition is from the wanted value.
FailedPrecondition measure(const State& state, ir::Value condition, bool wanted, Thread thread);

/// Adds earlier comparisons of the same inputs, for a branch on a stored flag such as `last = ticket ==
/// gridDim.x - 1`. Only for a run of one thread.
void addEarlierComparisons(const State& state, FailedPrecondition& failure);

}  // namespace smemlint::exec
