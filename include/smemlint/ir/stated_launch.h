#pragma once

#include <map>
#include <optional>
#include <string>

#include "smemlint/ir/dim3.h"

namespace smemlint {

/// What the user says of a kernel's launch. The block holds for any launch that does not settle it; the rest
/// for a kernel with no launch in sight.
struct StatedLaunch {
  std::optional<Dim3> block;
  std::optional<Dim3> grid;
  std::optional<Dim3> cluster;
  std::optional<std::uint32_t> dynamicBytes;
  std::map<std::string, std::int64_t> arguments;  ///< By the name of a parameter, or of its member.
};

}  // namespace smemlint
