#include "smemlint/facts/static_layout.h"

#include <llvm/Support/MathExtras.h>

#include "smemlint/ir/points_to.h"

namespace smemlint::facts {
namespace {

/// The variables that survive optimisation: mbarriers, and those that are read.
std::set<std::uint32_t> survivors(const KernelFacts& kernel) {
  std::set<std::uint32_t> objects = kernel.readObjects;
  std::optional<ir::PointsTo> pointsTo;
  for (const ir::Instr& instr : kernel.program().code) {
    if (instr.op != ir::Op::MbarrierInit) continue;
    if (!pointsTo) pointsTo.emplace(kernel.program());
    for (const std::uint32_t object : pointsTo->sharedObjects(instr.args[0])) objects.insert(object);
  }
  return objects;
}

}  // namespace

StaticLayout layOutStatic(const KernelFacts& kernel) {
  const auto& objects = kernel.program().shared;
  StaticLayout layout;
  for (const std::uint32_t object : survivors(kernel)) {
    if (!objects[object].dynamic) layout.placements.push_back({object});
  }
  std::ranges::stable_sort(layout.placements, {}, [&](const VariablePlacement& placement) {
    return objects[placement.object].order;
  });
  for (VariablePlacement& placement : layout.placements) {
    placement.offset = llvm::alignTo(layout.bytes, objects[placement.object].align);
    layout.bytes = placement.offset + objects[placement.object].size;
  }
  return layout;
}

}  // namespace smemlint::facts
