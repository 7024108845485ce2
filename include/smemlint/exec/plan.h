#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <map>
#include <memory>
#include <set>

#include "smemlint/ir/formula.h"
#include "smemlint/ir/global_slice.h"
#include "smemlint/ir/points_to.h"
#include "smemlint/ir/slice.h"
#include "smemlint/ir/standalone_slice.h"
#include "smemlint/ir/structure.h"

namespace smemlint::exec {

using ir::Pc;

/// A slice prepared for the interpreter. Values are renumbered densely: use `values`, not the program's
/// table.
class ExecutionPlan {
 public:
  struct Value : ir::ValueInfo, ir::LiveRange {
    std::uint32_t slot = 0;  ///< Registers that are never live together share their storage.
  };

  /// A loop-carried register.
  struct LoopCarriedValue {
    ir::Value value;
    bool additive;  ///< The loop only adds to or subtracts from the register, unconditionally.
  };

  struct Loop {
    std::vector<LoopCarriedValue> carried;
    std::vector<Pc> exits;  ///< The branches that can leave the loop.
    bool handshakes = false;
  };

  ExecutionPlan(const ir::Program& program, const ir::PointsTo& pointsTo, ir::Code slice);
  ExecutionPlan(const ir::Program& program, const ir::PointsTo& pointsTo, ir::GlobalSlice slice);
  explicit ExecutionPlan(const ir::StandaloneSlice& slice);

  /// True if the code has an instruction that the symbolic prover cannot handle.
  [[nodiscard]] bool needsRunForProof() const;
  [[nodiscard]] bool followsGlobal() const { return !roles.empty(); }
  [[nodiscard]] const ir::Site& site(Pc pc) const { return program.sites[code[pc].site]; }
  [[nodiscard]] Pc pcOf(const ir::Instr& instr) const { return static_cast<Pc>(&instr - code.data()); }
  /// True if only one arm of a branch can reach the launch or the kernel's end.
  [[nodiscard]] bool isPrecondition(Pc branch) const {
    return viable[branch + 1] != viable[structure.middle(branch) + 1];
  }
  /// The instruction that gives a register its only value, or null.
  [[nodiscard]] const ir::Instr* definition(ir::Value value) const;
  /// The branches on which an instruction is control-dependent.
  llvm::ArrayRef<Pc> controllers(Pc pc) const;
  [[nodiscard]] bool decidesBarrier(Pc branch) const;
  /// The registers whose value after a branch depends on which way it went.
  llvm::ArrayRef<ir::Value> merged(Pc branch) const;
  const Loop& loop(Pc start) const;
  /// Whether a thread has the same value in every iteration of a loop.
  [[nodiscard]] bool isInvariant(Pc loop, ir::Value value) const;

  const ir::Program& program;
  ir::Code code;
  std::optional<ir::SliceContents> detail;  ///< How much the slice keeps; only for shared-memory slices.
  ir::ScopeTree structure;
  std::vector<Value> values{1};
  std::vector<ir::DecodedInstr> formulas;  ///< Precompiled arithmetic by pc, plus an empty last entry.
  std::uint32_t slots = 0;
  bool isForShared = true;  ///< False if the plan is for global-memory races.
  bool usesCluster = false;
  bool hasHandshakes = false;   ///< Some warps may synchronise without the others.
  bool usesFlags = false;       ///< An atomic on shared memory may order other accesses.
  bool fencesOwnBlock = false;  ///< The code has a fence of FenceKind::OwnBlock.
  std::vector<Pc> branches;
  /// Each instruction's index in a CoverageTable. Arithmetic and scope ends share index 0.
  std::shared_ptr<const std::vector<std::uint32_t>> coverageSlots;
  std::uint32_t coverageSize = 1;
  /// The shared objects that each instruction may access.
  std::vector<llvm::SmallVector<std::uint32_t, 2>> objects;
  /// The variables that each access, or write by unknown code, may reach.
  llvm::DenseMap<Pc, llvm::SmallVector<std::uint32_t, 2>> variables;
  std::vector<ir::GlobalAccessRole> roles;  ///< By pc; empty unless runs track global memory.
  std::set<ir::SiteId> polls;               ///< The loads of a word that other blocks write meanwhile.
  /// Whether the launch, or for a kernel the end, can still be reached from a position.
  std::vector<bool> viable;

 private:
  [[nodiscard]] bool isInBranchOf(Pc loop, Pc pc) const;
  void prepare(llvm::ArrayRef<ir::AccessTargets> targets);
  void renumber();
  void keepUntil(ir::Value value, Pc branch);
  void assignSlots();

  mutable llvm::DenseMap<Pc, std::vector<Pc>> controllers_;
  mutable llvm::DenseMap<Pc, std::vector<ir::Value>> merged_;
  mutable std::map<Pc, Loop> loops_;
};

}  // namespace smemlint::exec
