#pragma once

#include <optional>

#include "command_line.h"
#include "smemlint/parse/parsed.h"

namespace clang {
class CompilerInstance;
}  // namespace clang

/// What makes Clang read a file as nvcc does, besides the prelude.
namespace smemlint::parse {

/// Rewrites what nvcc accepts and Clang does not: launch chevrons split by spaces, as some editors format
/// them, `asm` operands with no comma between them, and the constraint "C", which becomes "X". No token
/// moves. Returns nothing if there is nothing to rewrite. `source` must end in a NUL.
std::optional<std::string> respell(llvm::StringRef source);

/// Sets a compiler up for the user's files, once it has a preprocessor. What that does goes into `record`.
void readAsNvcc(clang::CompilerInstance& compiler, const ParseOptions& options, const CommandLine& command,
                PreprocessorRecord& record);

}  // namespace smemlint::parse
