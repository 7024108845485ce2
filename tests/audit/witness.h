#pragma once

#include "item.h"

namespace clang {
class FunctionDecl;
}  // namespace clang

namespace smemlint::audit {

/// The barriers and shared accesses that a kernel reaches in Clang's own code. This changes the AST, and
/// Clang may crash on one with errors, so call it in a process of its own.
Testimony witness(const clang::FunctionDecl& kernel);

}  // namespace smemlint::audit
