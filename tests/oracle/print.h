#pragma once

#include <string>

#include "language.h"

namespace smemlint::test {

/// CUDA that needs no header. Programs whose kernels differ in name can share a file.
std::string print(const Program& program);

}  // namespace smemlint::test
