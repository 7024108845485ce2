#pragma once

#include <llvm/ADT/DenseSet.h>

#include "smemlint/exec/plan.h"
#include "smemlint/ir/unit.h"

namespace smemlint::launch {

using exec::ExecutionPlan;
using ir::Pc;

/// One value per launch operand; nullopt means unknown.
using OperandValues = std::vector<std::optional<std::int64_t>>;
using PossibleValues = std::optional<std::set<OperandValues>>;

/// Caches, for each launch, the slice of host code that computes its operands.
class HostSliceCache {
 public:
  /// The launches or shared-memory limit requests (as `op` selects) that may refer to the kernel.
  std::vector<Pc> goals(const ir::HostProgram& host, ir::Op op, std::uint32_t kernel);
  const ExecutionPlan& plan(const ir::HostProgram& host, Pc goal);
  /// Every combination of values that the launch operands at `positions` can have, for any inputs. Returns
  /// nullopt if that takes too many steps.
  PossibleValues operands(const ExecutionPlan& host, llvm::ArrayRef<unsigned> positions);
  PossibleValues shapes(const ExecutionPlan& host) {
    return operands(host, {ir::kBlock, ir::kBlock + 1, ir::kBlock + 2});
  }
  const ir::Ledger& caveats(const ir::HostProgram& host) { return entry(host.program).caveats; }
  /// An entry for each place where the kernel's address goes to code or memory that is not followed.
  ir::Ledger escapes(const ir::HostProgram& host, std::uint32_t kernel);
  /// Drops the cached slices. New ones will include the host's writes to constants that `kernel` reads.
  void setKernel(const ir::Slicer& slicer, const ir::Program& kernel);

 private:
  struct HostProgramIndex {
    explicit HostProgramIndex(const ir::Program& program);

    ir::Slicer slicer;
    std::multimap<std::uint32_t, Pc> goals;    ///< Launch and OptIn instructions, by kernel.
    std::multimap<std::uint32_t, Pc> escapes;  ///< Where a kernel's address escapes, by kernel.
    llvm::DenseSet<std::uint32_t> exposed;     ///< Variables whose address escapes.
    ir::Ledger caveats;
    bool launchesUnknown = false;  ///< Some launch loads its kernel from untracked memory.
  };

  HostProgramIndex& entry(const ir::Program& host) { return entries_.try_emplace(&host, host).first->second; }

  std::map<const ir::Program*, HostProgramIndex> entries_;
  std::map<const ir::Instr*, ExecutionPlan> plans_;
  std::map<const ExecutionPlan*, PossibleValues> operands_;
  std::set<std::string> symbols_;
};

/// The launch or shared-memory limit request for which `host` was sliced.
const ir::Instr& goalOf(const ExecutionPlan& host);

}  // namespace smemlint::launch
