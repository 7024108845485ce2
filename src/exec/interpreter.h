#pragma once

#include "loops.h"
#include "sync/mechanism.h"
#include "world.h"

namespace smemlint::exec {

/// Follows control flow, and hands every other instruction to the part that knows its category.
class Interpreter {
 public:
  /// The run stops once the goal is reached.
  Interpreter(State& state, World& world, Goal goal);

  void run();

 private:
  void runGroup();
  void execute(const ir::Instr& instr);
  void synchronize(const ir::Instr& instr);
  void control(const ir::Instr& instr);
  void branch(const ir::Instr& instr);
  void split(Operand condition, Pc otherwise);
  bool enforce(const ir::Instr& instr, bool wanted);
  void noteCondition(const ir::Instr& instr);

  State& state_;
  World& world_;
  Goal goal_;
  Loops loops_;
  Mechanisms mechanisms_;
  Goal otherWay_;  ///< Out of the latest branch.
};

}  // namespace smemlint::exec
