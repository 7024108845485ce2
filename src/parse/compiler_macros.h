#pragma once

#include "smemlint/model/parse_options.h"

namespace clang {
class Preprocessor;
}  // namespace clang

namespace smemlint::parse {

/// The last macro of the prelude. Until it is defined, all macros are Clang's.
inline constexpr const char* kPreludeEnd = "__SMEMLINT_PRELUDE__";

/// The major version in a name such as g++-11; 0 if the host compiler's name has none, or is not GCC's.
unsigned namedGccVersion(const Toolchain& toolchain);

/// Has the user's files see the macros of the build's compiler, such as GCC's `__GNUC__` and no `__clang__`.
/// System headers go on seeing Clang's, since they choose built-ins and attributes by them.
void poseAsBuildCompiler(const ParseOptions& options, unsigned cudaVersion,
                         clang::Preprocessor& preprocessor);

}  // namespace smemlint::parse
