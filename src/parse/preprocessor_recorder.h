#pragma once

#include "smemlint/parse/parsed.h"

namespace clang {
class Preprocessor;
}  // namespace clang

namespace smemlint::parse {

/// Goes on from what `traces` has. It also has Clang pass over a missing header.
void recordInto(PreprocessorRecord& traces, clang::Preprocessor& preprocessor);

}  // namespace smemlint::parse
