#pragma once

namespace smemlint::lower {

/// How the lowering treats one side. Device code must be lowered exactly, or say where it is not. Host code
/// matters only for the launches that it makes.
struct Side {
  bool hasThreads = false;  ///< It runs in many threads, with shared memory and inline PTX.
  bool marksGaps = false;   ///< Code that is not modelled leaves an Opaque.
  /// Every call is inlined, those of libraries and those through pointers too.
  bool inlinesEverything = false;
  bool followsLaunches = false;  ///< A launch, and what prepares it, becomes an instruction.
  bool hasExceptions = false;
  /// What unknown code gives is an input that scenarios choose, and not a value that no finding may rest on.
  bool unknownsAreInputs = false;
};

inline constexpr Side kDeviceSide{.hasThreads = true, .marksGaps = true, .inlinesEverything = true};
inline constexpr Side kHostSide{.followsLaunches = true, .hasExceptions = true, .unknownsAreInputs = true};

}  // namespace smemlint::lower
