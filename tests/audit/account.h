#pragma once

#include <span>
#include <vector>

#include "item.h"
#include "smemlint/ir/unit.h"

namespace smemlint::audit {

/// The items that are neither in the kernel's IR nor in its ledger. One site of the IR accounts for only one
/// item of each effect.
std::vector<const Item*> unaccounted(std::span<const Item> items, const ir::Kernel& kernel);

}  // namespace smemlint::audit
