#pragma once

#include <vector>

#include "item.h"
#include "pointees.h"

namespace smemlint::audit {

/// What an instruction does to shared memory or to the order of threads, as items with no path.
std::vector<Item> effectsOf(llvm::Instruction& instruction, const Pointees& pointees);

}  // namespace smemlint::audit
