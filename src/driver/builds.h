#pragma once

#include <vector>

#include "smemlint/analysis/analyze.h"

namespace smemlint::driver {

/// One of the ways in which a file is compiled, and what was found in it.
struct Build {
  frontend::Options options;
  analysis::FileResult result;
};

/// Adds what another parse of the same file has found.
void addResult(analysis::FileResult& all, const analysis::FileResult& result);

/// All that was found in any of them. A finding that only some have names the flags of its own.
analysis::FileResult mergeBuilds(std::vector<Build> builds);

}  // namespace smemlint::driver
