#pragma once

#include "syntax.h"

/// An edit is checked in this kernel and this build. These say whether it reaches any other.
namespace smemlint::rewrite {

/// Whether a barrier at the node runs only as a part of this kernel, and does the same in every build.
bool suitsBarrier(const Syntax& syntax, const clang::Stmt& node, bool warp);

/// Whether an lvalue has the same type in every build, and is no caller's private variable.
bool suitsAtomic(const Syntax& syntax, const clang::Expr& target);

}  // namespace smemlint::rewrite
