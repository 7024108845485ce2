#pragma once

#include "writer.h"

namespace smemlint::rewrite {

/// Where an expression is to be written: in a device function, or among the arguments of a launch.
struct Viewpoint {
  const clang::FunctionDecl* function;
  const clang::CUDAKernelCallExpr* launch = nullptr;
};

/// How many elements of an array the kernel fills, as source text that can follow a `+` or, if `asFactor`,
/// a `*`. Throws Unwritable if the indices do not tell.
std::string extentOf(const clang::VarDecl& array, const Writer& writer, Viewpoint viewpoint, bool asFactor);

}  // namespace smemlint::rewrite
