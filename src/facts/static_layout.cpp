#include "smemlint/facts/static_layout.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace smemlint::facts {

StaticLayout layOutStatic(const KernelFacts& kernel) {
  const auto& objects = kernel.program().shared;
  StaticLayout layout;
  for (const std::uint32_t object : kernel.readObjects) {
    if (!objects[object].dynamic) layout.placements.push_back({object});
  }
  std::ranges::stable_sort(layout.placements, {},
                           [&](const Placement& placement) { return objects[placement.object].order; });
  for (Placement& placement : layout.placements) {
    placement.offset = llvm::alignTo(layout.bytes, objects[placement.object].align);
    layout.bytes = placement.offset + objects[placement.object].size;
  }
  return layout;
}

}  // namespace smemlint::facts
