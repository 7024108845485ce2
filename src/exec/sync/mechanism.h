#pragma once

#include <memory>

#include "../state.h"

namespace smemlint::exec {

/// A way to synchronise. It parks and resumes threads, and passes clocks between them.
class Mechanism {
 public:
  explicit Mechanism(State& state) : state(state) {}
  virtual ~Mechanism() = default;

  /// The running group has come to one of its instructions.
  virtual void arrive(const ir::Instr& instr) = 0;
  /// It has come to a __syncthreads(), and has not yet been parked there.
  virtual void beforeBlockBarrier() {}
  /// No thread can move. Lets those go on whose wait is over, and returns whether there were any.
  virtual bool wake() { return false; }
  /// No wait is over. Lets threads go on all the same, if there is a reading of the program in which they do.
  virtual bool giveUp() { return false; }
  /// There is no such reading. Lets threads out of a wait that cannot end, so that the rest is still
  /// examined.
  virtual bool abandon() { return false; }
  /// All threads have left.
  virtual void finish() {}
  /// Why a group will wait forever, if it waits for this mechanism.
  [[nodiscard]] virtual std::optional<Fault> explain(const Group& /*group*/) const { return std::nullopt; }

 protected:
  /// Scheduler::resume() for the threads that wait at one kind of instruction.
  Threads resume(ir::Op op, llvm::function_ref<bool(const ir::Instr&, Thread)> passes);

  /// Whether threads there wait only for others that run the same code. Then no other fault holds them up.
  [[nodiscard]] bool waitsForTeam(Pc pc) const;

  State& state;
};

// Each is defined in its own file of this folder.
#define SYNC(Name, text, Class, flags) std::unique_ptr<Mechanism> make##Class(State& state);
#include "smemlint/ir/ops.def"

/// The mechanisms of one run, each made when it is first used.
class Mechanisms {
 public:
  explicit Mechanisms(State& state) : state_(state) {}

  void arrive(const ir::Instr& instr);
  /// Returns false if no thread can ever move again.
  bool wake();
  /// Tells the observers of the wait that is most likely to be the cause of the others.
  void explainStandstill();
  void finish();

 private:
  State& state_;
  /// By the first instruction that names each, which is also the order in which they are asked.
  std::map<ir::Op, std::unique_ptr<Mechanism>> made_;
};

}  // namespace smemlint::exec
