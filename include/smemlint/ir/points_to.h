#pragma once

#include <llvm/ADT/SparseBitVector.h>

#include <vector>

#include "smemlint/ir/program.h"

namespace smemlint::ir {

/// Which regions of memory each value may point into, whatever the order of the instructions.
/// Integers keep their targets, since PTX takes shared addresses as integers.
class PointsTo {
 public:
  /// Numbers the regions: the two below, then shared objects, variables, and the buffer behind each
  /// parameter.
  using Targets = llvm::SparseBitVector<>;
  /// All memory that the program does not define. A pointer into a parameter's buffer has this target too.
  static constexpr unsigned kElsewhere = 0;
  /// Marks an address that was made from an offset into the shared window.
  static constexpr unsigned kSharedWindow = 1;

  explicit PointsTo(const Program& program);

  [[nodiscard]] const Targets& of(Value value) const { return values_[value]; }
  /// What code that is given the value can reach through one load or more.
  [[nodiscard]] Targets heldBy(Value value) const;
  /// Likewise, or directly.
  [[nodiscard]] Targets reachableFrom(Value value) const { return of(value) | heldBy(value); }

  [[nodiscard]] static unsigned sharedTarget(std::uint32_t object) { return kFirstShared + object; }
  [[nodiscard]] unsigned variableTarget(std::uint32_t variable) const { return firstVariable_ + variable; }
  [[nodiscard]] unsigned bufferTarget(std::uint32_t parameter) const { return firstBuffer_ + parameter; }
  [[nodiscard]] bool isShared(unsigned target) const {
    return kFirstShared <= target && target < firstVariable_;
  }
  [[nodiscard]] bool isGlobal(unsigned target) const;
  [[nodiscard]] bool anyShared(const Targets& targets) const;
  /// Whether it puts a shared address, or a part of one, into a float or a small integer. Those have no
  /// targets.
  [[nodiscard]] bool splitsSharedAddress(const Instr& instr) const;
  /// Whether an instruction may access shared memory.
  [[nodiscard]] bool touchesShared(const Instr& instr) const;
  /// Whether an access may go to memory that other threads see and that is not shared memory.
  [[nodiscard]] bool touchesGlobal(const Instr& instr) const;
  /// The parameters' buffers and the global variables that a value may point into.
  [[nodiscard]] Targets buffers(Value value) const;
  /// Those that some instruction may write.
  [[nodiscard]] Targets writtenBuffers() const;
  [[nodiscard]] llvm::SmallVector<std::uint32_t, 2> sharedObjects(Value value) const;
  [[nodiscard]] llvm::SmallVector<std::uint32_t, 2> variables(const Targets& targets) const;
  [[nodiscard]] llvm::SmallVector<std::uint32_t, 2> parameters(Value value) const;

 private:
  static constexpr unsigned kFirstShared = 2;

  void addConstant(Targets& targets, std::int64_t bits) const;
  bool propagate(const Instr& instr);
  bool propagateLoad(const Instr& load, Targets& targets);

  const Program& program_;
  unsigned firstVariable_;
  unsigned firstBuffer_;
  std::vector<Targets> values_;
  llvm::DenseMap<unsigned, Targets> contents_;
};

}  // namespace smemlint::ir
