#pragma once

#include <string>
#include <vector>

#include <llvm/ADT/ArrayRef.h>

#include "smemlint/parse/parsed.h"

namespace clang {
class FunctionDecl;
}  // namespace clang

namespace smemlint::parse {

/// The instantiations that the configuration names, as in `gemm<128, half>`, are made by text after the
/// file's own.

/// One line for each that is of a kernel template in this file. Its arguments are read in the template's
/// namespace.
std::string instantiatingText(const Parsed& parsed, llvm::ArrayRef<std::string> instances);

/// The kernels that this text has made, each with its index among the instances.
std::vector<std::pair<const clang::FunctionDecl*, std::size_t>> configuredInstances(const Parsed& parsed);

}  // namespace smemlint::parse
