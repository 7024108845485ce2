#pragma once

#include "smemlint/facts/facts.h"

namespace smemlint::facts {

struct VariablePlacement {
  std::uint32_t object = 0;
  std::uint64_t offset = 0;
};

struct StaticLayout {
  std::vector<VariablePlacement> placements;
  std::uint64_t bytes = 0;
};

/// Lays out the used static variables in order of definition, as ptxas does.
StaticLayout layOutStatic(const KernelFacts& kernel);

}  // namespace smemlint::facts
