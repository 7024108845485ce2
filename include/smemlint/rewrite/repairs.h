#pragma once

#include "smemlint/lower/translate.h"
#include "smemlint/model/repair.h"

namespace smemlint::rewrite {

/// Candidate fixes for a repair, best first and not yet verified. Empty if none preserves the meaning.
std::vector<Fix> writeRepair(const Repair& repair, const lower::KernelSyntax& kernel);

}  // namespace smemlint::rewrite
