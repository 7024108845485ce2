#pragma once

#include "smemlint/parse/parsed.h"
#include "smemlint/parse/source_map.h"

namespace smemlint::lower {

using namespace parse;

struct LostKernel {
  std::string name;
  clang::SourceLocation where;
};

/// The definitions of kernels of which compile errors have left no trace in the syntax tree.
std::vector<LostKernel> findLostKernels(const Parsed& parsed, const SourceMap& sources);

/// Whether the user's files have any word that only device code has, compiled or not.
bool mentionsDeviceCode(const Parsed& parsed);

}  // namespace smemlint::lower
