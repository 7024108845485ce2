#pragma once

#include "memory_taints.h"
#include "world.h"

namespace smemlint::exec {

/// What an access costs for each thread, in steps.
inline constexpr std::uint64_t kAccessCost = 6;

/// The local variables and constants that were not promoted to registers.
class VariableMemory {
 public:
  using Outside = llvm::function_ref<TaintedValue(const NonSharedAccess&)>;

  explicit VariableMemory(State& state) : state_(state) {}

  [[nodiscard]] bool contains(ir::Address address) const {
    return address.space == ir::Space::Variable && address.object < state_.plan.program.variables.size();
  }
  /// Runs one thread's access. Global variables and oversized locals go to `outside`.
  TaintedValue access(const Instr& instr, NonSharedAccess access, Outside outside);
  /// The fast path for a load or store in which all threads use the same element of a local array. Returns
  /// false if it does not apply.
  bool accessAlike(const Instr& instr, ir::Address address);

  void taintTargets(Pc store, Taint taint);

  /// Thread 0's byte of a constant or a tracked local; empty for other addresses.
  std::optional<TaintedValue> byteAt(ir::Address address);

 private:
  struct Local {
    std::vector<std::uint8_t> bytes;  ///< One copy for each thread.
    MemoryTaints taints;              ///< Shared by all threads' copies.
  };

  [[nodiscard]] bool isKept(const ir::Variable& variable) const;
  /// Null unless the bytes lie in a tracked local.
  Local* localAt(ir::Address address, unsigned bytes);
  void taintStore(const Instr& instr, Local& local, std::int64_t offset, bool everyThread);

  State& state_;
  llvm::DenseMap<std::uint32_t, Local> locals_;
};

}  // namespace smemlint::exec
