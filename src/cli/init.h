#pragma once

#include "smemlint/cli/options.h"
#include "smemlint/cli/run.h"

namespace smemlint::cli {

/// Writes what was worked out of the build to a new .smemlint.yaml in the working directory. Throws an
/// InputError.
void writeConfiguration(const Options& options, const ProcessEnvironment& environment);

}  // namespace smemlint::cli
