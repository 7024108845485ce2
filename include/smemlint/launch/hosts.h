#pragma once

#include <llvm/ADT/DenseSet.h>

#include "smemlint/exec/plan.h"
#include "smemlint/ir/unit.h"
#include "smemlint/launch/formula.h"

namespace smemlint::launch {

using exec::ExecutionPlan;
using ir::Pc;

/// Caches, for each launch, the slice of host code that computes its operands.
class HostSliceCache {
 public:
  /// The launches or shared-memory limit requests (as `op` selects) that may refer to the kernel.
  std::vector<Pc> goals(const ir::HostProgram& host, ir::Op op, std::uint32_t kernel);
  const ExecutionPlan& plan(const ir::HostProgram& host, Pc goal);
  /// The formula of a plan's launch, or null if its host code takes too many steps.
  LaunchFormula* formula(const ExecutionPlan& host);
  /// The block shapes of a launch, each with the extents that are constant; nullopt without a formula.
  const std::optional<std::set<OperandValues>>& shapes(const ExecutionPlan& host);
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
  std::map<const ExecutionPlan*, ir::Code> slices_;  ///< The code of each plan, before it was renumbered.
  std::map<const ExecutionPlan*, std::unique_ptr<LaunchFormula>> formulas_;
  std::map<const ExecutionPlan*, std::optional<std::set<OperandValues>>> shapes_;
  std::set<std::string> symbols_;
};

/// The launch or shared-memory limit request for which `host` was sliced.
const ir::Instr& goalOf(const ExecutionPlan& host);

}  // namespace smemlint::launch
