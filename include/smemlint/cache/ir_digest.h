#pragma once

#include <string>
#include <vector>

#include "smemlint/cache/checkout.h"
#include "smemlint/ir/unit.h"

namespace smemlint::cache {

/// Identifies some IR wherever its lines have moved, as long as they keep their order.
struct IrDigest {
  using Line = std::pair<std::string, std::uint32_t>;

  std::string hash;
  std::vector<Line>
      lines;  ///< All that it names, sorted. In IR with the same hash, they correspond by position.
};

IrDigest digestOf(const ir::Kernel& kernel, const Checkout& checkout);
IrDigest digestOf(const ir::HostProgram& host, const Checkout& checkout);

}  // namespace smemlint::cache
