#pragma once

#include "smemlint/frontend/parsed.h"

namespace clang {
class Preprocessor;
}  // namespace clang

namespace smemlint::frontend {

/// Goes on from what `traces` has. It also has Clang pass over a missing header.
void traceInto(Traces& traces, clang::Preprocessor& preprocessor);

}  // namespace smemlint::frontend
