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

/// A slice made ready to run. Its values are numbered anew and densely, so `values` replaces the program's
/// table.
class ExecutionPlan {
 public:
  struct Value : ir::ValueInfo, ir::LiveRange {
    std::uint32_t slot = 0;  ///< Registers that are never live together share their storage.
  };

  /// A register that one iteration hands to the next.
  struct Carried {
    ir::Value value;
    bool additive;  ///< The loop only adds to it or subtracts from it, and under no condition.
  };

  struct Loop {
    std::vector<Carried> carried;
    std::vector<Pc> exits;  ///< The branches that can leave it.
    bool handshakes = false;
  };

  ExecutionPlan(const ir::Program& program, const ir::PointsTo& pointsTo, ir::Code slice);
  ExecutionPlan(const ir::Program& program, const ir::PointsTo& pointsTo, ir::GlobalSlice slice);
  explicit ExecutionPlan(const ir::StandaloneSlice& slice);

  /// Whether it synchronises in a way that only a run can follow.
  [[nodiscard]] bool needsRunForProof() const;
  [[nodiscard]] bool followsGlobal() const { return !roles.empty(); }
  [[nodiscard]] const ir::Site& site(Pc pc) const { return program.sites[code[pc].site]; }
  [[nodiscard]] Pc pcOf(const ir::Instr& instr) const { return static_cast<Pc>(&instr - code.data()); }
  /// Whether only one way out of a branch leads on.
  [[nodiscard]] bool isPrecondition(Pc branch) const {
    return viable[branch + 1] != viable[structure.middle(branch) + 1];
  }
  /// The instruction that gives a register its only value, or null.
  [[nodiscard]] const ir::Instr* definition(ir::Value value) const;
  /// The branches that decide whether an instruction runs.
  llvm::ArrayRef<Pc> controllers(Pc pc) const;
  [[nodiscard]] bool decidesBarrier(Pc branch) const;
  /// The registers whose value after a branch depends on which way it went.
  llvm::ArrayRef<ir::Value> merged(Pc branch) const;
  const Loop& loop(Pc start) const;
  /// Whether a thread has the same value in every iteration of a loop.
  [[nodiscard]] bool isInvariant(Pc loop, ir::Value value) const;

  const ir::Program& program;
  ir::Code code;
  std::optional<ir::Detail> detail;  ///< If it is a kernel's slice for shared memory.
  ir::Structure structure;
  std::vector<Value> values{1};
  std::vector<ir::Formula> formulas;  ///< By instruction, and an empty one for the end.
  std::uint32_t slots = 0;
  bool isForShared = true;  ///< Or else for races on global memory.
  bool usesCluster = false;
  bool hasHandshakes = false;   ///< Some warps may meet without the others.
  bool usesFlags = false;       ///< An atomic on shared memory may order other accesses.
  bool fencesOwnBlock = false;  ///< Some fence has that FenceKind.
  std::vector<Pc> branches;
  /// By instruction, its place in a run's coverage. Arithmetic and the ends of scopes share the first.
  std::shared_ptr<const std::vector<std::uint32_t>> coverageSlots;
  std::uint32_t coverageSize = 1;
  /// The shared objects that each instruction may access.
  std::vector<llvm::SmallVector<std::uint32_t, 2>> objects;
  /// The variables that an access may reach, or a Clobber through the pointers in its object.
  llvm::DenseMap<Pc, llvm::SmallVector<std::uint32_t, 2>> variables;
  std::vector<ir::GlobalRole> roles;  ///< By instruction, if runs are to follow global memory.
  std::set<ir::SiteId> polls;         ///< The loads of a word that other blocks write meanwhile.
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
