#pragma once

#include "smemlint/frontend/options.h"
#include "smemlint/frontend/parsed.h"

namespace clang {
class Preprocessor;
}  // namespace clang

namespace smemlint::frontend {

/// An open macro may have another value in the build than in the parse, as `__CUDA_ARCH__` has in a build for
/// several architectures. This notes the text of the user's files that depends on one. It goes on from what
/// `variants` has.
void traceOpenMacros(std::vector<Variant>& variants, const Options& options,
                     clang::Preprocessor& preprocessor);

}  // namespace smemlint::frontend
