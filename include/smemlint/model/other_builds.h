#pragma once

#include <vector>

#include "smemlint/ir/location.h"

/// What one parse of a file shows of the file's other builds.
namespace smemlint {

/// Identifies a kernel across the builds of a file: its place, and its name with any template arguments.
using KernelKey = std::pair<Location, std::string>;

/// A kernel under a conditional that the build does not take.
struct HiddenKernel {
  Location where;
  std::string name;                   ///< Empty for an `#include` of a header with kernels.
  std::string condition;              ///< What must hold for it to be compiled, as the source has it.
  std::vector<std::string> switches;  ///< The -D and -U flags that make it hold; empty if none is known to.
};

/// How the code for another architecture differs.
struct ArchDifference {
  std::string arch;
  std::vector<KernelKey> kernels;  ///< Those of this parse that may behave differently.
  bool mayAddKernels = false;
};

struct OtherBuilds {
  std::vector<HiddenKernel> hiddenKernels;
  /// The places of `hiddenKernels` in other builds that this one compiles: each `__global__` and each
  /// `#include`.
  std::vector<Location> compiled;
  std::vector<ArchDifference> archs;  ///< One for each architecture to compare.
};

}  // namespace smemlint
