#pragma once

#include <llvm/ADT/SparseBitVector.h>

#include "smemlint/ir/program.h"

namespace smemlint::ir {

/// A flow-insensitive points-to analysis. It tracks integers too, since PTX uses them as shared addresses.
class PointsTo {
 public:
  /// A set of regions: kElsewhere, kSharedWindow, shared objects, variables, then parameters' buffers.
  using Targets = llvm::SparseBitVector<>;
  /// All memory that the program does not define. A pointer into a parameter's buffer has this target too.
  static constexpr unsigned kElsewhere = 0;
  /// Marks an address that was made from an offset into the shared window.
  static constexpr unsigned kSharedWindow = 1;

  explicit PointsTo(const Program& program);

  [[nodiscard]] const Targets& of(Value value) const { return values_[value]; }
  /// The targets reachable from `value` through one or more loads.
  [[nodiscard]] Targets heldBy(Value value) const;
  /// The targets reachable from `value` through zero or more loads.
  [[nodiscard]] Targets reachableFrom(Value value) const { return of(value) | heldBy(value); }

  [[nodiscard]] static unsigned sharedTarget(std::uint32_t object) { return kFirstShared + object; }
  [[nodiscard]] unsigned variableTarget(std::uint32_t variable) const { return firstVariable_ + variable; }
  [[nodiscard]] unsigned bufferTarget(std::uint32_t parameter) const { return firstBuffer_ + parameter; }
  [[nodiscard]] bool isShared(unsigned target) const {
    return kFirstShared <= target && target < firstVariable_;
  }
  [[nodiscard]] bool isGlobal(unsigned target) const;
  [[nodiscard]] bool anyShared(const Targets& targets) const;
  [[nodiscard]] bool anyLocal(const Targets& targets) const;
  /// Whether `instr` puts bits of a shared address into a float or a small integer, which are not tracked.
  [[nodiscard]] bool splitsSharedAddress(const Instr& instr) const;
  [[nodiscard]] bool touchesShared(const Instr& instr) const;
  /// Whether an access may go to global memory, or to an unknown target.
  [[nodiscard]] bool touchesGlobal(const Instr& instr) const;
  /// The parameters' buffers and the global variables that a value may point into.
  [[nodiscard]] Targets buffers(Value value) const;
  /// The global buffers that some instruction may write.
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
