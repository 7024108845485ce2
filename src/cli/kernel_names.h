#pragma once

#include "smemlint/cli/settings.h"

namespace smemlint::cli {

/// Notices on the kernels that a configuration names and its project does not have.
std::vector<Remark> findUnknownKernels(const triage::Results& results, Settings& settings);

}  // namespace smemlint::cli
