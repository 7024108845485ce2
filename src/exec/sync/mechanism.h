#pragma once

#include "../state.h"

namespace smemlint::exec {

/// A synchronisation primitive. It blocks and resumes threads, and passes vector clocks between them.
class SyncMechanism {
 public:
  explicit SyncMechanism(State& state) : state(state) {}
  virtual ~SyncMechanism() = default;

  virtual void arrive(const Instr& instr) = 0;
  /// Called before the running group blocks at a __syncthreads().
  virtual void beforeBlockBarrier() {}
  /// Called when all threads wait. Resumes those whose wait is over, and returns whether there were any.
  virtual bool wake() { return false; }
  /// Called if wake() fails. Ends a wait that some valid execution could end.
  virtual bool wakeByAssumption() { return false; }
  /// Called if wakeByAssumption() fails. Ends a deadlocked wait, so that the remaining code is still checked.
  virtual bool abandon() { return false; }
  virtual void finish() {}
  /// Why a group will wait forever, if it waits for this mechanism.
  [[nodiscard]] virtual std::optional<SyncFault> explain(const ThreadGroup&) const { return std::nullopt; }

 protected:
  /// Resumes the threads that wait at `op` and pass the test, if one is given.
  Threads resume(ir::Op op, llvm::function_ref<bool(const Instr&, Thread)> passes = {});

  /// True if threads at `pc` wait only for their own warp, warpgroup, block or cluster.
  [[nodiscard]] bool waitsForTeam(Pc pc) const;

  State& state;
};

// Declares the factory of each mechanism, which its own file in this folder defines.
#define SYNC(Name, text, Class, flags) std::unique_ptr<SyncMechanism> make##Class(State& state);
#include "smemlint/ir/ops.def"

/// The mechanisms of one run, each made when it is first used.
class SyncMechanisms {
 public:
  explicit SyncMechanisms(State& state) : state_(state) {}

  void arrive(const Instr& instr);
  /// Resumes some threads, or returns false on a deadlock.
  bool wake();
  /// Reports the wait that is the likeliest cause of a deadlock.
  void explainStandstill();
  void finish();

 private:
  State& state_;
  /// Keyed by each mechanism's first opcode, which fixes the order of wake-ups.
  std::map<ir::Op, std::unique_ptr<SyncMechanism>> made_;
};

}  // namespace smemlint::exec
