#include "required_cluster.h"

#include <llvm/ADT/STLExtras.h>

namespace smemlint::lower {
namespace {

struct Requirement {
  std::uint32_t axis = 0;
  std::optional<std::int64_t> extent;  ///< Nothing if it, or the kernel that it is for, is no constant.
  Location where;
};

std::vector<Requirement> requirementsIn(llvm::ArrayRef<ir::Launchers::Lazy> hosts, std::uint32_t kernel) {
  std::vector<Requirement> found;
  for (const ir::Launchers::Lazy& host : hosts) {
    const ir::Program& program = host().program;
    for (const ir::Instr& instr : program.code) {
      if (instr.op != ir::Op::RequireCluster) continue;
      const ir::Address callee = program.addressIn(instr.args[0]);
      const bool isKnown = callee.space == ir::Space::Variable;
      if (isKnown && program.variables[callee.object].kernel != kernel) continue;
      found.push_back({instr.index, isKnown ? program.constantOf(instr.args[1]) : std::nullopt,
                       program.sites[instr.site].where});
    }
  }
  return found;
}

}  // namespace

void applyRequiredCluster(const ir::Launchers& launchers, ir::Kernel& kernel) {
  const auto usesCluster = [](const ir::Instr& instr) { return has(instr.op, ir::kAcrossBlocks); };
  if (kernel.fixedCluster || llvm::none_of(kernel.program.code, usesCluster)) return;
  const std::vector<Requirement> requirements = requirementsIn(launchers.outermost, kernel.id);
  if (requirements.empty()) return;
  std::array<std::optional<std::int64_t>, 3> extents;
  for (const auto& [axis, extent, where] : requirements) {
    if (!extent || *extent < 1 || *extent > kMaxClusterSize || extents.at(axis).value_or(*extent) != extent)
      return kernel.ledger.add(ir::LedgerKind::UnfollowedLaunch, where,
                               "the size that this requires of a cluster is not one constant");
    extents.at(axis) = extent;
  }
  const auto extent = [&](unsigned axis) { return static_cast<std::uint32_t>(extents.at(axis).value_or(1)); };
  kernel.fixedCluster = {extent(0), extent(1), extent(2)};
  kernel.ledger.add(ir::LedgerKind::Premise, requirements.front().where,
                    "this size of a cluster is taken to hold for every launch");
}

}  // namespace smemlint::lower
