#pragma once

#include <llvm/ADT/DenseSet.h>

#include <map>

#include "smemlint/exec/plan.h"
#include "smemlint/ir/slice.h"
#include "smemlint/ir/unit.h"

namespace smemlint::launch {

using exec::ExecutionPlan;
using ir::Pc;

/// Values of some operands, each of them a number or unknown.
using OperandValues = std::vector<std::optional<std::int64_t>>;
using PossibleValues = std::optional<std::set<OperandValues>>;

/// Host programs, sliced once for each of their launches. It is only a cache: no answer depends on what it
/// was asked before.
class HostCache {
 public:
  /// The instructions of the given kind that may name the kernel.
  std::vector<Pc> goals(const ir::HostProgram& host, ir::Op op, std::uint32_t kernel);
  /// The code that leads to one of them.
  const ExecutionPlan& plan(const ir::HostProgram& host, Pc goal);
  /// The values that some operands of the launch in one of its plans can have, as possibleValues finds them.
  PossibleValues operands(const ExecutionPlan& host, llvm::ArrayRef<unsigned> positions);
  PossibleValues shapes(const ExecutionPlan& host) {
    return operands(host, {ir::kBlock, ir::kBlock + 1, ir::kBlock + 2});
  }
  /// Those of its caveats that are about launches.
  const ir::Ledger& caveats(const ir::HostProgram& host) { return entry(host.program).caveats; }
  /// An entry for each place where the kernel's address goes to code or memory that is not followed.
  ir::Ledger escapes(const ir::HostProgram& host, std::uint32_t kernel);
  /// Plans are made for one kernel at a time, with the copies into the constant memory that its slice reads.
  void setKernel(const ir::Slicer& slicer, const ir::Program& kernel);

 private:
  struct Entry {
    explicit Entry(const ir::Program& program);

    ir::Slicer slicer;
    std::multimap<std::uint32_t, Pc> goals;    ///< By kernel.
    std::multimap<std::uint32_t, Pc> escapes;  ///< Likewise.
    llvm::DenseSet<std::uint32_t>
        exposed;  ///< The variables whose address escapes, so that they may change at any time.
    ir::Ledger caveats;
    bool launchesUnknown = false;  ///< Some launch gets its kernel from such memory.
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
