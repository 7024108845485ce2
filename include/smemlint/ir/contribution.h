#pragma once

#include "smemlint/ir/uniformity.h"

namespace smemlint::ir {

/// Whether, in an update such as `total += v`, the operand, address or condition depends on a global element
/// that only this thread reads. Then every thread's update is meant to count; otherwise it may be meant to
/// run once per warp or block.
bool addsOwnContribution(const Program& program, const PointsTo& pointsTo, const Uniformity& uniformity,
                         Dim3 block, Pc store);

}  // namespace smemlint::ir
