#pragma once

#include <llvm/ADT/DenseSet.h>

#include "smemlint/exec/plan.h"
#include "smemlint/ir/unit.h"
#include "smemlint/launch/formula.h"
#include "smemlint/launch/versions.h"

namespace smemlint::launch {

using exec::ExecutionPlan;
using ir::Pc;

/// The block shapes that a launch statement allows.
struct BlockShapes {
  std::set<Dim3> chosen;    ///< Constants that host code picks from.
  std::set<Dim3> computed;  ///< The few that a formula such as `(n + 31) / 32 * 32` can give.
  bool isOpen = false;      ///< There are others.

  [[nodiscard]] bool lists(Dim3 shape) const { return chosen.contains(shape) || computed.contains(shape); }
};

/// Caches, for each launch, the slice of host code that computes its operands.
class HostSliceCache {
 public:
  /// The launches or shared-memory limit requests (as `op` selects) that may refer to the kernel.
  std::vector<Pc> goals(const ir::HostProgram& host, ir::Op op, std::uint32_t kernel);
  const ExecutionPlan& plan(const ir::HostProgram& host, Pc goal);
  /// The formula of a plan's launch, or null if its host code takes too many steps.
  LaunchFormula* formula(const ExecutionPlan& host);
  const BlockShapes& shapes(const ExecutionPlan& host);
  /// Whether host code may test its inputs in a way that the plan and the formula lack.
  [[nodiscard]] bool omitsGuards(const ExecutionPlan& host) const { return launches_.at(&host).omitsGuards; }
  const ir::Ledger& caveats(const ir::HostProgram& host) { return entry(host.program).caveats; }
  /// An entry for each place where the kernel's address goes to code or memory that is not followed.
  ir::Ledger escapes(const ir::HostProgram& host, std::uint32_t kernel);
  /// Drops the cached slices. New ones will include the host's copies into `data`.
  void setKernel(std::uint32_t id, const ExecutionPlan& kernel, ir::WantedData data);
  /// Whether formulas cover a parameter. They do if the kernel's addresses or barriers depend on it.
  [[nodiscard]] bool covers(std::uint32_t parameter) const { return parameters_.contains(parameter); }

 private:
  struct HostProgramIndex {
    explicit HostProgramIndex(const ir::Program& program);

    ir::Slicer slicer;
    std::multimap<std::uint32_t, Pc> goals;    ///< Launch and OptIn instructions, by kernel.
    std::multimap<std::uint32_t, Pc> escapes;  ///< Where a kernel's address escapes, by kernel.
    llvm::DenseSet<std::uint32_t> exposed;     ///< Variables whose address escapes.
    MemoryVersions versions;
    ir::Ledger caveats;
    bool launchesUnknown = false;  ///< Some launch loads its kernel from untracked memory.
  };

  HostProgramIndex& entry(const ir::Program& host) { return entries_.try_emplace(&host, host).first->second; }
  const LaunchFormula* statementFormula(const ir::Program& host, Pc goal);

  std::map<const ir::Program*, HostProgramIndex> entries_;
  /// What is known of a plan's launch. Each part is made when it is first asked for.
  struct LaunchFacts {
    Pc goal;
    std::vector<Pc> positions;
    bool omitsGuards;
    std::optional<std::unique_ptr<LaunchFormula>> formula;
    std::optional<BlockShapes> shapes;
  };

  std::map<const ir::Instr*, ExecutionPlan> plans_;
  std::map<const ExecutionPlan*, LaunchFacts> launches_;
  std::set<std::uint32_t> parameters_;  ///< The integer parameters that the kernel's slice reads.
  ir::WantedData data_;
  std::uint32_t kernel_ = 0;
  /// The formulas of recent statements, since one statement may launch hundreds of kernels.
  using FormulaKey = std::tuple<const ir::Program*, Pc, std::set<std::uint32_t>>;
  std::map<FormulaKey, std::unique_ptr<LaunchFormula>> formulas_;
};

/// The launch or shared-memory limit request for which `host` was sliced.
const ir::Instr& goalOf(const ExecutionPlan& host);

}  // namespace smemlint::launch
