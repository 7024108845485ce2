#pragma once

#include "smemlint/driver/workers.h"

namespace smemlint::driver {

/// Analyses the CUDA programs in the strings of a Python file. Every place in the result is one of that file.
FileResult analyzePython(const Request& request, const Analyzer& analyze);

}  // namespace smemlint::driver
