#pragma once

#include "smemlint/analysis/examine.h"

namespace smemlint::analysis {

/// What a request asks of a kernel: one task, or one for each launch that the file around it makes.
std::vector<Task> tasksFor(const Request& request, const ir::Kernel& kernel);

}  // namespace smemlint::analysis
