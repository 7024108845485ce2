#pragma once

#include <string>

#include "smemlint/ir/slice.h"

namespace smemlint::analysis {

/// Identifies a slice of a kernel with all that the runs and the prover can learn about it from the rest of
/// the program. Names of types and functions count only by which of them are equal.
std::string digestOfSlice(const ir::Program& program, const ir::Slicer& slicer, ir::Detail detail);

}  // namespace smemlint::analysis
