#pragma once

#include "smemlint/ir/dim3.h"
#include "smemlint/ir/uniformity.h"

namespace smemlint::ir {

/// For the Store that ends an update such as `total += v`: whether it is proved, for blocks of this shape,
/// that the threads which update one element together each bring data of their own. That is an element of
/// global memory that none of the others reads there, and it gives the operand, the element, or the choice
/// to count. If not, the update may be meant to happen once for a warp or a block.
bool addsOwnContribution(const Program& program, const PointsTo& pointsTo, const Uniformity& uniformity,
                         Dim3 block, Pc store);

}  // namespace smemlint::ir
