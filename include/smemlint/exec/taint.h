#pragma once

#include <cstdint>

namespace smemlint::exec {

/// The unknowns that a value depends on: one bit for each kind of unknown, and one for each input.
using Taint = std::uint64_t;

inline constexpr Taint kThreadData = 1;   ///< Buffer contents that may differ from thread to thread.
inline constexpr Taint kUniformData = 2;  ///< Buffer contents at one address, which are also inputs.
inline constexpr Taint kGuess = 4;        ///< Code that was not understood.
inline constexpr Taint kShape = 8;        ///< An assumed block shape.
inline constexpr Taint kBlockIndex = 7 << 4;
inline constexpr Taint kUnsetConstant = 1 << 7;  ///< Constant memory whose true contents are not known.
inline constexpr Taint kTiming = 1 << 8;         ///< The result of a global atomic, in a run of a grid.
inline constexpr Taint kInputs = ~Taint{0} << 9;
inline constexpr Taint kData = kThreadData | kUniformData;
inline constexpr Taint kAssumed = kShape | kInputs;

struct TaintedValue {
  std::int64_t bits = 0;
  Taint taint = 0;

  bool operator==(const TaintedValue&) const = default;
};

}  // namespace smemlint::exec
