#pragma once

#include <string>
#include <vector>

#include "smemlint/model/parse_options.h"

namespace smemlint::audit {

/// The models that no function of a file and its headers would get, and that are no built-in of Clang.
std::vector<std::string> idleModels(const ParseOptions& options);

}  // namespace smemlint::audit
