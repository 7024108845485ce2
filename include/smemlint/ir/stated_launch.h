#pragma once

#include <map>
#include <optional>
#include <string>

#include "smemlint/ir/dim3.h"

namespace smemlint {

/// User-supplied launch settings, for a kernel with no visible launch. `block` also fills in unknown shapes.
struct UserLaunch {
  std::optional<Dim3> block;
  std::optional<Dim3> grid;
  std::optional<Dim3> cluster;
  std::optional<std::uint32_t> dynamicBytes;
  std::map<std::string, std::int64_t> arguments;  ///< By the name of a parameter, or of its member.
};

}  // namespace smemlint
