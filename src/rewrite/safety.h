#pragma once

#include "syntax.h"

/// The IR holds one kernel, in one build and with one set of template arguments. What is proved on it carries
/// over to the source only if the source is never compiled into anything else.
namespace smemlint::rewrite {

/// Whether a node runs only as a part of this kernel, and the kernel has the same code in every build.
bool isOnlyInThisKernel(const Syntax& syntax, const clang::Stmt& node);

/// Whether every build has the same launches of the kernel.
bool hasSameLaunchesInEveryBuild(const Syntax& syntax);

}  // namespace smemlint::rewrite
