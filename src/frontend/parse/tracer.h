#pragma once

#include <memory>

#include "smemlint/frontend/parsed.h"

namespace clang {
class PPCallbacks;
class Preprocessor;
}  // namespace clang

namespace smemlint::frontend {

std::unique_ptr<clang::PPCallbacks> traceInto(Traces& traces, const clang::Preprocessor& preprocessor);

}  // namespace smemlint::frontend
