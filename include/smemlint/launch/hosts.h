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

/// Caches host programs' slices, one per launch. No answer depends on earlier queries.
class HostSliceCache {
 public:
  /// The Launch or OptIn instructions (per `op`) that may refer to the kernel.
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
  /// Resets the plans for a new kernel. They will include the copies to constant memory that its slice reads.
  void setKernel(const ir::Slicer& slicer, const ir::Program& kernel);

 private:
  struct Entry {
    explicit Entry(const ir::Program& program);

    ir::Slicer slicer;
    std::multimap<std::uint32_t, Pc> goals;    ///< Launch and OptIn instructions, by kernel.
    std::multimap<std::uint32_t, Pc> escapes;  ///< Where a kernel's address escapes, by kernel.
    llvm::DenseSet<std::uint32_t> exposed;     ///< Variables whose address escapes.
    ir::Ledger caveats;
    bool launchesUnknown = false;  ///< Some launch loads its kernel from untracked memory.
  };

  Entry& entry(const ir::Program& host) { return entries_.try_emplace(&host, host).first->second; }

  std::map<const ir::Program*, Entry> entries_;
  std::map<const ir::Instr*, ExecutionPlan> plans_;
  std::map<const ExecutionPlan*, PossibleValues> operands_;
  std::set<std::string> symbols_;
};

/// The Launch or OptIn that a host plan leads to.
const ir::Instr& goalOf(const ExecutionPlan& host);

}  // namespace smemlint::launch
