#pragma once

#include "smemlint/model/request.h"
#include "smemlint/model/result.h"

namespace smemlint::analysis {

/// Parses one file and checks every kernel in it. Clang may crash or hang, so call this in a worker process.
FileResult analyzeFile(const Request& request);

}  // namespace smemlint::analysis
