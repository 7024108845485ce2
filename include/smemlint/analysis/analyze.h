#pragma once

#include "smemlint/model/request.h"
#include "smemlint/model/result.h"

namespace smemlint::analysis {

/// Checks a file's kernels. Call it in a worker process: Clang may crash or hang.
FileResult analyzeFile(const AnalysisRequest& request);

}  // namespace smemlint::analysis
