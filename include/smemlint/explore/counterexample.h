#pragma once

#include "smemlint/ir/slice.h"
#include "smemlint/symbolic/launch_case.h"

namespace smemlint::explore {

/// Values under which the solver suspects a bug, or expects to reach some code. A run must confirm it.
struct Counterexample {
  std::size_t launch = 0;  ///< Which of the prover's cases it belongs to.
  symbolic::OperandValues operands;
  std::array<std::int64_t, 3> blockIndex{};
  /// What the kernel reads, by position in its slice with `detail`: arguments, and words of global memory.
  std::map<ir::Pc, std::int64_t> inputs;
  ir::SliceContents detail = ir::SliceContents::SharedValues;
  bool isDegenerate = false;  ///< The bug needs some input to be zero or negative.
};

}  // namespace smemlint::explore
