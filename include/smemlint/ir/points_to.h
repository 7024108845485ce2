#pragma once

#include <llvm/ADT/SparseBitVector.h>

#include <vector>

#include "smemlint/ir/program.h"

namespace smemlint::ir {

/// Which objects each value may point into, whatever the order of the instructions.
/// Integers keep their targets, since PTX takes shared addresses as integers.
class PointsTo {
 public:
  /// Numbers the objects: memory that the program does not define, then shared objects, then variables.
  using Targets = llvm::SparseBitVector<>;
  static constexpr unsigned kElsewhere = 0;

  explicit PointsTo(const Program& program);

  [[nodiscard]] const Targets& of(Value value) const { return values_[value]; }
  /// What code that is given the value can reach, through any number of loads.
  [[nodiscard]] Targets reachableFrom(Value value) const;

  [[nodiscard]] static unsigned sharedTarget(std::uint32_t object) { return 1 + object; }
  [[nodiscard]] unsigned variableTarget(std::uint32_t variable) const { return firstVariable_ + variable; }
  [[nodiscard]] bool isShared(unsigned target) const {
    return target != kElsewhere && target < firstVariable_;
  }
  [[nodiscard]] bool anyShared(const Targets& targets) const;
  /// Whether an instruction may access shared memory.
  [[nodiscard]] bool touchesShared(const Instr& instr) const;
  /// Whether an access may go to memory that other threads see and that is not shared memory.
  [[nodiscard]] bool touchesGlobal(const Instr& instr) const;
  [[nodiscard]] bool isGlobal(unsigned target) const;
  [[nodiscard]] llvm::SmallVector<std::uint32_t, 2> sharedObjects(Value value) const;
  [[nodiscard]] llvm::SmallVector<std::uint32_t, 2> variables(Value value) const;

 private:
  void addConstant(Targets& targets, std::int64_t bits) const;
  bool propagate(const Instr& instr);

  const Program& program_;
  unsigned firstVariable_;
  std::vector<Targets> values_;
  llvm::DenseMap<unsigned, Targets> contents_;
};

}  // namespace smemlint::ir
