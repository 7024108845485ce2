#pragma once

#include "smemlint/facts/facts.h"

namespace smemlint::facts {

struct Placement {
  std::uint32_t object = 0;
  std::uint64_t offset = 0;
};

struct StaticLayout {
  std::vector<Placement> placements;
  std::uint64_t bytes = 0;
};

/// As ptxas lays them out in an optimised build: the variables that are used, in order of definition.
StaticLayout layOutStatic(const KernelFacts& kernel);

}  // namespace smemlint::facts
