#pragma once

#include <deque>
#include <map>

#include "fences.h"
#include "operations.h"
#include "peers.h"
#include "registers.h"
#include "smemlint/exec/execute.h"

namespace smemlint::exec {

struct RunOptions {
  std::uint64_t budget = 0;
  std::uint64_t longLoop = 0;
  bool stopAtViolation = false;
  bool forProof = false;
  std::optional<BlockOptions::Garbage> garbage;
  bool traced = false;
};

/// What the interpreter and the ways to synchronise work on.
class State {
 public:
  State(const ExecutionPlan& plan, RunInputs runInputs, ThreadLayout threadLayout, RunOptions options);

  [[nodiscard]] const ir::Instr& instr() const { return plan.code[scheduler.pc]; }

  /// Of the branches that decide whether the present instruction runs.
  Taint controlTaint();
  void addBranchTaint(Pc branch, Taint taint);

  template <typename... Parameters, typename... Arguments>
  void emit(void (Observer::*event)(const RunState&, Parameters...), const Arguments&... arguments) const {
    if (!events) return;
    const RunState runState{plan, events->launch, threadLayout, order, signals, run};
    for (Observer* observer : events->observers) (observer->*event)(runState, arguments...);
  }

  template <typename Event, typename... Arguments>
  void trace(Event event, const Arguments&... arguments) const {
    if (options.traced) emit(event, arguments...);
  }

  void noteCutoff(Cutoff cutoff, Pc where) { run.cutoffs.insert({cutoff, where}); }
  void noteScheduleDependence(ScheduleDependence chance, Pc where) {
    run.chance = run.chance.value_or(std::pair(chance, where));
  }
  void cutShort(Cutoff cutoff, Pc where);
  /// Ends every asynchronous operation, as a wait by the thread that started it would.
  void completeOperations();
  /// Orders all that has happened before all that is to come, since what did not run may have done so.
  void forgetHistory();
  /// Likewise, and from now on barriers may not be in the state that they seem to be.
  void loseTrack();
  /// Whether the run has a block that a thread names at the present instruction. If not, it loses track.
  bool hasBlock(unsigned block, Thread thread);
  void noteFault(const Fault& fault);

  /// Ends the operations of a queue up to a batch.
  void complete(Operations::Queue& queue, std::int64_t lastBatch, Order::Moment when) const;
  /// The bytes that are the second operand of a copy, if they are known.
  [[nodiscard]] std::optional<std::int64_t> extent(const ir::Instr& instr, Thread thread) const;

  struct Events {
    std::reference_wrapper<const Launch> launch;
    llvm::ArrayRef<Observer*> observers;
  };

  const ExecutionPlan& plan;
  InputTable& inputs;
  const Scenario& scenario;
  const ThreadLayout threadLayout;
  const RunOptions options;
  Run run;
  Scheduler scheduler;
  Registers registers;
  Order order;
  Fences fences;
  Signals signals;
  Peers peers;
  Operations operations;
  std::optional<Events> events;
  llvm::DenseMap<Pc, std::uint32_t> iterations;       ///< By loop, since it was last entered.
  std::map<std::int64_t, Step> overwrittenMbarriers;  ///< By their address in the cluster.
  std::uint64_t memoryChanges = 1;  ///< Grows whenever a value that threads may wait for may have changed.
  bool stopped = false;

 private:
  llvm::DenseMap<Pc, std::pair<std::uint32_t, Taint>> controlCache_;
  std::uint32_t controlVersion_ = 1;
};

}  // namespace smemlint::exec
