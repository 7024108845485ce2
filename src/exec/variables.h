#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "memory_taints.h"
#include "world.h"

namespace smemlint::exec {

/// What an access costs for each thread, in steps.
inline constexpr std::uint64_t kAccessCost = 6;

/// The variables that the program defines and that did not become registers: each thread's own, and
/// constants.
class Variables {
 public:
  using Outside = llvm::function_ref<Word(const OuterAccess&)>;

  explicit Variables(State& state) : state_(state) {}

  [[nodiscard]] bool contains(ir::Address address) const {
    return address.space == ir::Space::Variable && address.object < state_.plan.program.variables.size();
  }
  /// One thread's access. That to a global variable, or to one too large to keep, goes to `outside`.
  Word access(const ir::Instr& instr, OuterAccess access, Outside outside);
  /// The usual load or store of a local array, in which each running thread takes the same element of its own
  /// copy. Returns false if the instruction is any other.
  bool accessAlike(const ir::Instr& instr, ir::Address address);

  /// Adds a taint to all words of the variables that a store may reach.
  void taintTargets(Pc store, Taint taint);

  /// Of the first thread; nothing outside constants and the variables that are kept.
  std::optional<Word> byteAt(ir::Address address);

 private:
  struct Local {
    std::vector<std::uint8_t> bytes;  ///< One copy for each thread.
    MemoryTaints taints;              ///< One for all threads.
  };

  [[nodiscard]] bool isKept(const ir::Variable& variable) const;
  /// Null unless the bytes lie in a variable that is kept.
  Local* localAt(ir::Address address, unsigned bytes);
  void taintStore(const ir::Instr& instr, Local& local, std::int64_t offset, bool everyThread);

  State& state_;
  llvm::DenseMap<std::uint32_t, Local> locals_;
};

}  // namespace smemlint::exec
