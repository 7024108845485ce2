#pragma once

#include "smemlint/lower/translate.h"
#include "smemlint/model/repair.h"

namespace smemlint::rewrite {

/// The ways to write a repair of a kernel, best first; none if its syntax allows none that keeps the meaning.
/// Nothing has checked them yet.
std::vector<Fix> writeRepair(const Repair& repair, const lower::KernelSyntax& kernel);

}  // namespace smemlint::rewrite
