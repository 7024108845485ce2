#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <map>

#include "smemlint/ir/standalone_slice.h"

namespace smemlint::symbolic {

using ir::Pc;

/// The slice that a proof is about, with static facts on its variables and loops.
class ProofSlice {
 public:
  /// Marks a register that needs no merging at joins. Those that do are called variables.
  static constexpr std::uint32_t kNoVariable = UINT32_MAX;
  /// The index of a ghost variable that counts `__syncwarp` calls since the last block barrier.
  static constexpr std::uint32_t kWarpSyncs = 0;

  /// The key in `memoryOf` for all memory outside variables.
  static constexpr std::uint32_t kHeap = UINT32_MAX;

  struct Variable {
    ir::Type type;
    Pc first;
    Pc last;
  };

  struct Loop {
    std::vector<std::uint32_t> carried;  ///< Loop-carried variables.
    std::vector<std::uint32_t> scaled;   ///< Carried variables multiplied, divided or shifted by a constant.
    std::vector<Pc> exitTests;           ///< The comparisons in the exit conditions.
    bool hasBarrier = false;
    bool hasExchange = false;
    bool affectsRest = false;  ///< The loop changes a live-out variable or jumps beyond its own end.
  };

  explicit ProofSlice(const ir::StandaloneSlice& slice);

  const Loop& loop(Pc start) const;
  [[nodiscard]] const Location& placeOf(Pc pc) const { return program.sites[code[pc].site].where; }
  [[nodiscard]] Pc pcOf(const ir::Instr& instr) const { return static_cast<Pc>(&instr - code.data()); }
  [[nodiscard]] const ir::AccessTargets& targetsOf(const ir::Instr& access) const {
    return targets_[pcOf(access)];
  }
  /// The ghost variables of the host memory that an instruction may write.
  [[nodiscard]] llvm::SmallVector<std::uint32_t, 2> memoryWrittenAt(Pc pc) const;
  /// True if full-mask `__syncwarp()` is the only synchronisation in or after the outermost scope around
  /// `pc`.
  [[nodiscard]] bool onlyWarpSyncsFollow(Pc pc) const;

  const ir::Program& program;
  const ir::Code& code;
  ir::ScopeTree structure;
  std::vector<Variable> variables;
  bool isHost = false;
  std::vector<bool> reachesLaunch;  ///< For host code, by position.
  /// For host code, by position: reads of memory agree only if their numbers do. See launch/versions.h.
  llvm::ArrayRef<std::uint32_t> versions;
  /// For host code, the ghost variable that holds the contents of each ir::Variable that is written.
  std::map<std::uint32_t, std::uint32_t> memoryOf;
  std::vector<std::uint32_t> variableOf;  ///< Maps each ir::Value to its variable, or kNoVariable.

 private:
  [[nodiscard]] llvm::SmallVector<std::uint32_t, 2> objectsWrittenAt(Pc pc) const;
  void findTests(Pc start, Pc before, ir::Value condition, Loop& loop) const;

  llvm::ArrayRef<ir::AccessTargets> targets_;
  Pc afterOtherWaits_ = 0;
  mutable std::map<Pc, Loop> loops_;
};

}  // namespace smemlint::symbolic
