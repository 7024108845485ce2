#pragma once

#include <string>
#include <vector>

#include "smemlint/frontend/options.h"

namespace smemlint::frontend {

/// The prelude and then `opening` as a precompiled header. Empty if they have errors or reach a
/// header of the user's, whose kernels a parse has to see. `settings` are those of a CommandLine.
std::string precompile(const Options& options, std::vector<std::string> settings, const std::string& opening);

}  // namespace smemlint::frontend
