#pragma once

#include "smemlint/frontend/frontend.h"
#include "smemlint/ir/repair.h"

namespace smemlint::rewrite {

/// The ways to write a repair of a kernel, best first; none if its syntax allows none that keeps the meaning.
/// Nothing has checked them yet.
std::vector<Fix> writeRepair(const Repair& repair, const frontend::KernelSyntax& kernel);

}  // namespace smemlint::rewrite
