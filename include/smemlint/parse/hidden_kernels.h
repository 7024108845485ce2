#pragma once

#include "smemlint/model/other_builds.h"
#include "smemlint/model/parse_options.h"
#include "smemlint/parse/parsed.h"

namespace smemlint::parse {

class SourceMap;

/// Finds the kernels in the branches that this build does not take, but for those under `#if 0` or for
/// another platform.
OtherBuilds findHiddenKernels(const ParsedFile& parsed, const ParseOptions& options, SourceMap& sources);

}  // namespace smemlint::parse
