#pragma once

#include "smemlint/lower/translate.h"
#include "smemlint/model/repair.h"

namespace smemlint::rewrite {

/// Turns a rule's abstract repair into alternative source edits, best first and not yet verified. Empty if
/// none preserves the program's meaning.
std::vector<Fix> writeRepair(const Repair& repair, const lower::KernelSyntax& kernel);

}  // namespace smemlint::rewrite
