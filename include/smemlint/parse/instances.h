#pragma once

#include "smemlint/parse/parsed.h"

namespace clang {
class FunctionDecl;
}  // namespace clang

namespace smemlint::parse {

/// Appended to the main file to trigger the configured instantiations, such as `gemm<128, half>`.
inline constexpr llvm::StringLiteral kInstantiateHere = "\n\n;\n#pragma smemlint_instantiate\n";

/// Makes the kInstantiateHere pragma expand to one line per configured instantiation, in the template's
/// namespace. Sets `text` to the buffer of those lines.
void instantiateAtPragma(const ParsedFile& parsed, llvm::ArrayRef<std::string> instances,
                         clang::FileID& text);

/// The kernels instantiated at the user's request, each with its index in the configured list.
std::vector<std::pair<const clang::FunctionDecl*, std::size_t>> configuredInstances(const ParsedFile& parsed);

}  // namespace smemlint::parse
