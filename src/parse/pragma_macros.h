#pragma once

namespace clang {
class Preprocessor;
}

namespace smemlint::parse {

/// nvcc reads the preprocessor's output afresh, so it takes `#define UNROLL #pragma unroll`. This makes such
/// macros empty.
void dropPragmaMacros(clang::Preprocessor& preprocessor);

}  // namespace smemlint::parse
