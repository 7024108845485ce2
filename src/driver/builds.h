#pragma once

#include <vector>

#include "smemlint/model/request.h"
#include "smemlint/model/result.h"

namespace smemlint::driver {

/// One of the ways in which a file is compiled, and what was found in it.
struct Build {
  ParseOptions options;
  FileResult result;
};

/// Adds what another parse of the same file has found.
void addResult(FileResult& all, const FileResult& result);

/// All that was found in any of them. A finding that only some have names the flags of its own.
FileResult mergeBuilds(std::vector<Build> builds);

}  // namespace smemlint::driver
