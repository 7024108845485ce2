#pragma once

#include <cstdint>

#include "thread.h"

namespace smemlint::test {

enum class Behaviour : std::uint8_t {
  Correct,
  Faulty,  ///< Two threads race, or part at a barrier.
  /// A warp is split between a __syncwarp and a barrier. Or all is well only under a lenient reading: that a
  /// lane that has exited has arrived at a __syncwarp, that a thread that returns from beside a barrier has
  /// arrived there, or that threads meet in an object's destructor by whichever way they leave its scope.
  Unspecified,
};

/// Runs every thread of one block, in one of the orders that a GPU may choose.
Behaviour runBlock(const Code& kernel, const InputTable& inputs);

}  // namespace smemlint::test
