#pragma once

#include "smemlint/model/result.h"

namespace smemlint::analysis {

/// Puts the first cause and its cure into the reason of each kernel that a compile error has skipped.
void explainSkips(FileResult& result);

}  // namespace smemlint::analysis
