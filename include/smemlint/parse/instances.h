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

/// What has to follow the file's text for that.
inline constexpr llvm::StringLiteral kInstantiateHere = "\n\n;\n#pragma smemlint_instantiate\n";

/// Has the preprocessor read, at that pragma, one line for each instance of a kernel template that the file
/// has declared. Its arguments are read in the template's namespace. `text` is set to those lines.
void instantiateAtPragma(const Parsed& parsed, llvm::ArrayRef<std::string> instances, clang::FileID& text);

/// The kernels that this text has made, each with its index among the instances.
std::vector<std::pair<const clang::FunctionDecl*, std::size_t>> configuredInstances(const Parsed& parsed);

}  // namespace smemlint::parse
