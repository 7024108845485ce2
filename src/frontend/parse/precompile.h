#pragma once

#include <optional>
#include <string>
#include <vector>

#include "smemlint/frontend/options.h"

namespace smemlint::frontend {

/// The prelude and then the overlay kOpening as a precompiled header. Nothing if they have errors or reach a
/// header of the user's, whose kernels a parse has to see. `settings` are those of a CommandLine.
std::optional<std::string> precompile(const Options& options, std::vector<std::string> settings);

}  // namespace smemlint::frontend
