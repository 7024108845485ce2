#pragma once

#include "smemlint/ir/uniformity.h"

namespace smemlint::ir {

/// Given the Store of an update such as `total += v`, proves that threads updating the same element each
/// contribute their own data: a global element that no other of them reads, which decides the operand, the
/// address or whether to count. If not, the update may be meant to run once per warp or block.
bool addsOwnContribution(const Program& program, const PointsTo& pointsTo, const Uniformity& uniformity,
                         Dim3 block, Pc store);

}  // namespace smemlint::ir
