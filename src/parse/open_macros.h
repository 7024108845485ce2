#pragma once

#include "smemlint/model/parse_options.h"
#include "smemlint/parse/parsed.h"

namespace clang {
class Preprocessor;
}  // namespace clang

namespace smemlint::parse {

/// An open macro may have another value in the build than in the parse, as `__CUDA_ARCH__` has in a build for
/// several architectures. This notes the text of the user's files that depends on one. It goes on from what
/// `variants` has.
void traceOpenMacros(std::vector<ConditionalText>& variants, const ParseOptions& options,
                     clang::Preprocessor& preprocessor);

}  // namespace smemlint::parse
